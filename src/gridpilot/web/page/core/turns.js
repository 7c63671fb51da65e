// Two ways of keeping async jobs from overtaking each other.

/**
 * Wraps an async function so that one call runs at a time. Of the calls made meanwhile only the
 * last is run, afterwards. So a drag asks the server no faster than it answers.
 */
export function latestOnly(work) {
  let isBusy = false;
  let next = null;
  return async function call(...values) {
    if (isBusy) {
      next = values;
      return;
    }
    isBusy = true;
    try {
      await work(...values);
    } finally {
      const waiting = next;
      [isBusy, next] = [false, null];
      if (waiting) call(...waiting);
    }
  };
}

/** Returns a function that runs each job once those before it have ended, and gives its promise. */
export function jobQueue() {
  let last = Promise.resolve();
  return async (job) => {
    const done = last.then(job);
    last = done.catch(() => {}); // a failure holds up nothing that follows
    return done;
  };
}
