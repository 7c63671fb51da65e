// Turns each still that player.py wrote into a player. It needs no library and no network.
for (const box of document.querySelectorAll(".gridpilot-player[data-frames]")) {
  const packed = Uint8Array.from(atob(box.dataset.frames), (byte) => byte.charCodeAt(0));
  delete box.dataset.frames; // so that the script of the next output leaves this one alone
  const json = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  new Response(json).json().then(({ lines, frames }) => {
    const last = frames.length - 1;
    const add = (parent, tag, style, properties) => {
      const element = Object.assign(document.createElement(tag), properties);
      element.style.cssText = style;
      return parent.appendChild(element);
    };
    box.replaceChildren();
    box.style.cssText = "width:fit-content;max-width:100%";
    const controls = add(box, "div", "display:flex;gap:4px;align-items:center;margin:4px 0");
    const picture = add(box, "div", "");
    let timer = null;

    const show = (frame) => {
      slider.value = frame; // which keeps it in range
      picture.innerHTML = frames[slider.value].map((number) => lines[number]).join("");
      picture.firstChild.style.cssText = "display:block;max-width:100%;height:auto";
    };
    const pause = () => {
      clearInterval(timer);
      timer = null;
      playButton.textContent = "Play";
    };
    const play = () => {
      const first = slider.valueAsNumber === last ? 0 : slider.valueAsNumber;
      const began = performance.now();
      playButton.textContent = "Pause";
      show(first);
      timer = setInterval(() => {
        const frame = first + Math.floor((performance.now() - began) / (+box.dataset.frameMs || 1));
        if (frame !== slider.valueAsNumber) show(frame);
        if (frame >= last || !box.isConnected) pause();
      }, 30);
    };
    const goTo = (frame) => {
      pause();
      show(frame);
    };
    const button = (textContent, onclick) =>
      add(controls, "button", "min-width:4.5em;cursor:pointer", { textContent, onclick });

    button("Start", () => goTo(0));
    button("Back", () => goTo(slider.valueAsNumber - 1));
    const playButton = button("Play", () => (timer === null ? play() : pause()));
    button("Next", () => goTo((slider.valueAsNumber + 1) % frames.length));
    const slider = add(controls, "input", "flex:1;min-width:4em", {
      type: "range",
      max: last,
      ariaLabel: "Step of the search",
      oninput: () => goTo(slider.valueAsNumber),
    });
    // JupyterLab would take the focus, and then the arrow keys, for itself.
    controls.dataset.lmSuppressShortcuts = "true";
    controls.onclick = (event) => event.target.focus();
    controls.onkeydown = (event) => event.key.startsWith("Arrow") && event.stopPropagation();
    show(last);
  });
}
