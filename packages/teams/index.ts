export { afterRightsChanged, onEntryForTeams, settleTeams, TEAMS_JOB } from "./follow-up.ts";
export { usesOf } from "./named.ts";
export { accessAsCsv, accessPage, reportAccess } from "./report.ts";
export { SCIM_COMMANDS, scimCommands } from "./scim/commands.ts";
export { resourceTypes, schemas, serviceProviderConfig } from "./scim/discovery.ts";
export { listScimGroups, readScimGroup } from "./scim/groups.ts";
export { listResponse, locationOf, type Resource, ScimQuery, scimBaseUrl, scimError, shown } from "./scim/protocol.ts";
export { listScimUsers, readScimUser } from "./scim/users.ts";
export { membersByGroup, syncTeams } from "./sync.ts";
