// Starts the workbench or the console, whichever the server is.
import { iconButton, notify } from "./core/dom.js";
import { headerActions } from "./core/layout.js";
import { socket } from "./core/socket.js";
import { toggleTheme } from "./core/theme.js";

const { mode } = document.documentElement.dataset;
const banner = document.getElementById("lost");

function showConnection(problem) {
  document.body.classList.toggle("lost", Boolean(problem));
  banner.hidden = !problem;
  banner.textContent = problem;
}

// A request that fails, and that nobody catches, is explained to the user.
addEventListener("unhandledrejection", (event) => {
  if (event.reason?.name !== "RequestError") return;
  event.preventDefault();
  notify(event.reason.message, "error");
});

history.replaceState(null, "", location.pathname + location.hash); // a cookie holds the token now
headerActions.append(iconButton("Light or dark", "theme", toggleTheme));
socket.on("hello", (hello) => hello.mode === mode || location.reload());
socket.on("problem", showConnection);

const [app] = await Promise.all([import(`./${mode}/main.js`), socket.connect()]);
app.start();
socket.deliver();
