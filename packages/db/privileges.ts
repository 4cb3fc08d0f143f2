import pg from "pg";
import { runtimeLogin } from "./logins.ts";

/**
 * All that the runtime role may do beyond select and insert. A tenant table that is not named here is
 * append-only. The role's name is the operator's choice, so this cannot live in a migration.
 */
export const MUTABLE: Readonly<Record<string, string>> = {
  "directory.oauth_artefacts": "update, delete",
  "directory.sign_in_hints": "delete",
  "directory.tenants": "update (suspended_at, limits)",
  "directory.throttles": "update, delete",
  "tenant.access_log": "delete",
  "tenant.open_calls": "delete",
  "tenant.siem_backlog": "delete",
  "tenant.siem_destinations": "delete",
  "tenant.siems":
    "update (destination_id, format, sealed_secret, ledger_seq, failures, last_delivered_at, last_error, last_error_at), delete",
  "tenant.kept_answers": "update (sealed), delete",
  "tenant.storage_use": "update (bytes)",
  "tenant.held_jobs": "delete",
  "tenant.ledger_checks": "update (result, job)",
  "tenant.ledger_heads": "update (seq, hash, only_calls_since, only_calls_until)",
  "tenant.members": "update (roles, password_hash, sign_in_reset_at, removed_at)",
  "tenant.outside_identities": "update (groups, sealed_refresh_token, access_until, check_at), delete",
  "tenant.provider_tests": "update (report, sealed_refresh_token, tested_at)",
  "tenant.sign_in_methods": "update (provider_id, issuer, passwords), delete",
  "tenant.password_resets": "delete",
  "tenant.passkeys": "delete",
  "tenant.approval_rules": "update (rule), delete",
  "tenant.tool_sets": "update (commands, groups), delete",
  "tenant.groups": "update (name, former_names, members, source, follows, waiting), delete",
  "tenant.scim_users": "update (user_name, external_id, email, active, attributes, member_id, modified_at), delete",
  "tenant.scim_groups": "update (name, external_id, users, modified_at), delete",
  "tenant.channels":
    "update (name, team, show_summary, last_delivered_at, last_error, checkpoint_seq, stopped_at, paused_until), delete",
  "tenant.summary_templates": "update (template), delete",
  "tenant.mail_attempts": "update (recipient, error, at)",
  "tenant.clients": "delete",
  "tenant.settings": "update (value)",
  "tenant.subscriptions": "update (seen_at), delete",
  "tenant.mailbox": "delete",
  "tenant.tasks": "update (sealed_questions, sealed_ending), delete",
  "tenant.awaited_tasks": "delete",
  "tenant.log_levels": "update (level, set_at), delete",
  "tenant.dual_control": "delete",
  "tenant.invitations": "update (closed_at)",
  "tenant.grants": "update (revoked_at)",
  "tenant.approvals": "update (state, reason, result, expires_at, closed_at, lease_until, claim, late_answer)",
  "tenant.providers": "update (revision, record), delete",
  "tenant.provider_texts": "update (stored_at), delete",
  "tenant.provider_health": "update (read_at)",
  "tenant.provider_findings": "update (state, problem, note, outlasts_check, checked_at), delete",
  "tenant.provider_tokens": "update (sealed, expires_at, refreshing_until, demanded_scope, client_forgotten), delete",
  "tenant.upstream_sessions":
    "update (id, issued_for, sealed, write_count, writes, lost_at, lost_write_count, used_at, due_at), delete",
  "tenant.upstream_messages": "delete",
  "tenant.connectors": "delete",
  "tenant.connector_instances": "update (link, awaited_until, version, servers, attached_at, heard_at), delete",
  "tenant.connector_messages": "delete",
  "tenant.kits": "update (enabled)",
  "tenant.library": "update (title), delete",
  "tenant.workflows": "update (workflow, tokens), delete",
  "tenant.prompt_use": "update (requests, lists, gets, templates), delete",
  "tenant.prompt_hosts": "delete",
  "tenant.prompt_wordings": "delete",
  "tenant.mappings": "update (mapping), delete",
  "tenant.motions": "update (state, reason, active_version, next_at, watches, cursor, stalled_at)",
  "tenant.motion_runs":
    "update (state, output, reason, marks, attempts, lease, lease_until, ended_at, retried_at), delete",
  "tenant.motion_steps": "update (state, output, approval_id, tokens, note, is_final, is_partial, at)",
  "tenant.models": "delete",
  "tenant.model_keys": "delete",
  "tenant.outside_writes": "delete",
  "tenant.issues": "update (closed_by, closed_at)",
  "tenant.notes": "update (version, title, text, words, spellings, everyone, readers, updated_at), delete",
};

export const JOB_SCHEMA = "graphile_worker";

/** Makes the runtime role if it is missing, and gives it exactly the privileges above. */
export async function grantRuntimeRole(owner: pg.Client, runtimeUrl: string): Promise<void> {
  const { password } = new pg.Client(runtimeUrl);
  const { role: user } = await runtimeLogin(owner, runtimeUrl);
  const role = pg.escapeIdentifier(user);
  const known = await owner.query("select from pg_roles where rolname = $1", [user]);
  if (known.rowCount === 0) {
    await owner.query(`create role ${role} login password ${password ? pg.escapeLiteral(password) : "null"}`);
  }
  // graphile-worker turns on row-level security for its tables and expects to be their owner.
  const queueTables = await owner.query<{ name: string }>(
    "select oid::regclass::text as name from pg_class where relnamespace = $1::regnamespace and relrowsecurity",
    [JOB_SCHEMA],
  );
  await owner.query(`
    begin;
    grant usage on schema directory, tenant, ${JOB_SCHEMA} to ${role};
    revoke all on all tables in schema directory, tenant from ${role};
    grant select, insert on all tables in schema directory, tenant to ${role};
    revoke insert on directory.migrations, directory.home from ${role};
    ${Object.entries(MUTABLE)
      .map(([table, privileges]) => `grant ${privileges} on ${table} to ${role};`)
      .join("\n")}
    grant select, insert, update, delete on all tables in schema ${JOB_SCHEMA} to ${role};
    ${queueTables.rows
      .map(({ name }) => `drop policy if exists runtime on ${name}; create policy runtime on ${name} using (true);`)
      .join("\n")}
    commit`);
}
