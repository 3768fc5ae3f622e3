export { noSuchColumn } from "../../../table/roles.ts";
