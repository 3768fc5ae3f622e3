export { printable } from "../../core/cells.ts";
export { log } from "../health/log.ts";
