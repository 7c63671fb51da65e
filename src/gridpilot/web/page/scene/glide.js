// Moves a pose smoothly between the updates that tell of it.
const LONGEST = 300; // ms for one glide
const OVERLAP = 1.3; // a glide lasts longer than the wait for the next update, so it never halts

export class Glide {
  /** Where to draw it now, or null. */
  pose = null;
  #from = null;
  #to = null;
  #began = 0;
  #period = 60; // ms between updates, on average

  /** A step of more than `leap` metres is not driven, so it is made at once. */
  moveTo(pose, leap) {
    const now = performance.now();
    this.#period += 0.3 * (Math.min(now - this.#began, LONGEST) - this.#period);
    const last = this.#to;
    const isNear = pose && last && Math.hypot(pose.x - last.x, pose.y - last.y) <= leap;
    this.advance(now);
    if (!isNear) this.pose = pose;
    [this.#from, this.#to, this.#began] = [this.pose, pose, now];
  }

  /** Brings `pose` up to this time, and says whether it has further to go. */
  advance(now) {
    const [from, to] = [this.#from, this.#to];
    const share = (now - this.#began) / Math.min(OVERLAP * this.#period, LONGEST);
    if (from === to || share >= 1) {
      this.pose = to;
      return false;
    }
    const turn = Math.atan2(Math.sin(to.yaw - from.yaw), Math.cos(to.yaw - from.yaw));
    const [x, y] = ["x", "y"].map((axis) => from[axis] + share * (to[axis] - from[axis]));
    this.pose = { x, y, yaw: from.yaw + share * turn };
    return true;
  }
}
