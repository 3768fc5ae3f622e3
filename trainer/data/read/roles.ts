export { findRoles, noSuchColumn, type Roles } from "../../../table/roles.ts";
