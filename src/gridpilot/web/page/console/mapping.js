// Exploring, and saving the map.
import { button, el, fill, hint, row, section } from "../core/dom.js";
import { socket } from "../core/socket.js";
import { command } from "./commands.js";
import { robot } from "./robot.js";
import { fetchFile, withOptions } from "./task_parts.js";

const EXPLORING = {
  "": "The robot drives until it has seen all that it can reach, and comes back.",
  "under way": "Exploring. Stop ends it, and the map so far is kept.",
  done: "Exploring is finished: the robot has seen all that it can reach. Save the map now.",
};
const HAS_A_MAP = "This robot was given its map. To explore, start it with `--unknown`.";
const NO_SAVER = "No gridpilot map node runs to save the map on the robot. Download it instead.";

export class Mapping {
  #news = {};
  #explore = button("Explore", () => command("explore"), { icon: "explore" });
  #exploring = el("p", { class: "hint", role: "status" });
  #saving = el("p", { class: "hint", role: "status" });
  #doubt = el("p", { class: "hint caution", role: "status" });
  #question = el("div", { class: "stack" });

  constructor() {
    const saveButtons = row(
      button("Save map", () => this.#save(false), { icon: "check" }),
      button("Download map", async () => this.#warn(await fetchFile("download_map")), {
        icon: "download",
      }),
    );
    const saving = [saveButtons, this.#question, this.#saving, this.#doubt];
    this.element = section("Explore and save", row(this.#explore), this.#exploring, saving);
    socket.on("mapping", (news) => {
      this.#news = news;
      this.#show();
    });
    robot.addEventListener("change", () => this.#show());
  }

  #show() {
    const [{ canExplore, exploring, canSave, saved }, { driver }] = [this.#news, robot.now];
    this.#explore.classList.toggle("primary", Boolean(canExplore) && !exploring);
    say(this.#exploring, !driver ? "" : canExplore ? EXPLORING[exploring] : HAS_A_MAP);
    say(
      this.#saving,
      saved ? `Saved on the robot as ${saved}` : driver && !canSave ? NO_SAVER : "",
    );
  }

  async #save(mayReplace) {
    fill(this.#question);
    const reply = await command("save_map", { mayReplace });
    if (!reply.wouldReplace) return this.#warn(reply);
    const yes = button(`Save as ${reply.wouldReplace}`, () => this.#save(true));
    fill(
      this.#question,
      hint(`This robot always saves as ${reply.wouldReplace}, in place of any earlier map there.`),
      row(
        yes,
        button("Do not save", () => fill(this.#question)),
      ),
    );
    yes.focus();
  }

  #warn({ doubt }) {
    say(this.#doubt, doubt && `The map may be wrong: ${doubt}.`);
  }
}

/** A screen reader repeats a status that is written again, even if it is the same. */
function say(element, text) {
  if (element.textContent !== text.replaceAll("`", ""))
    fill(element, text ? withOptions(text) : []);
}
