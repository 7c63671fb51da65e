// The console's jobs besides driving: places, patrols, zones, walls and the map.
import { Mapping } from "./mapping.js";
import { Patrol } from "./patrol.js";
import { PlaceTool } from "./place_tool.js";
import { Places } from "./places.js";
import { WallEditor } from "./walls.js";
import { Zones } from "./zones.js";

/** `dock` is under the map, and shows the controls of whichever tool is chosen. */
export function addTasks({ stage, scene, tools, panel, dock }) {
  const places = new Places((name) => {
    tools.choose("place");
    placeTool.suggest(name);
  });
  const placeTool = new PlaceTool(stage, scene, places);
  const patrol = new Patrol(places);
  const zones = new Zones(stage, scene);
  const walls = new WallEditor(stage, scene);
  for (const tool of [placeTool.entry, ...zones.tools, ...walls.tools]) tools.add(tool);
  panel.append(places.element, patrol.element, zones.element, new Mapping().element);
  panel.classList.add("tasks");
  dock.classList.add("task-dock");
  dock.append(placeTool.controls, zones.controls, walls.controls, patrol.headline);
}
