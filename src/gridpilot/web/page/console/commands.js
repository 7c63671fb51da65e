// Commands are carried out now or never.
import { RequestError, socket } from "../core/socket.js";
import { robot } from "./robot.js";

/** Like `socket.request`, but the server refuses it if the network has held it up. */
export async function command(name, fields = {}) {
  if (!robot.isFresh)
    throw new RequestError("Not sent: there is no connection to the robot.", true);
  return socket.request(name, { ...fields, clock: robot.clock });
}
