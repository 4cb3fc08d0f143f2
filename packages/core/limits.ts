const KIB = 1024;
const MIB = 1024 * KIB;
const MINUTE = 60;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

// Input
export const MAX_DOCUMENT_BYTES = 25 * MIB;
export const MAX_JSON_BODY_BYTES = 2 * MIB;
export const MAX_FORM_BODY_BYTES = 32 * KIB;
export const MAX_JSON_DEPTH = 64;
export const MAX_BATCH_MESSAGES = 20;
export const MAX_NARRATIVE_CHARS = 200_000;
export const MAX_NARRATIVE_LINES = 5_000;
export const MAX_CITATIONS = 2_000;
export const MAX_QUOTE_CHARS = 2_000;
/** A bundle holds the text of each, and 0.1.0's verifier takes 1,000 files. */
export const MAX_CITED_DOCUMENTS = 400;
export const MAX_QUESTIONS = 1_000;
export const MAX_QUESTION_CHARS = 4_000;
/** A cell of Excel holds 32,767. */
export const MAX_ANSWER_CHARS = 20_000;
/** How many of the newest filed answers are searched for ones to offer. */
export const MAX_EARLIER_ANSWERS = 10_000;
export const MAX_QUESTIONNAIRE_BYTES = 10 * MIB;
export const MAX_COMMENT_CHARS = 4_000;
export const MAX_PROMPT_ARGUMENT_CHARS = 20_000;
export const MAX_LABEL_CHARS = 200;
export const MIN_PASSWORD_CHARS = 12;
export const MAX_PASSWORD_CHARS = 256;
export const MAX_QUORUM = 10;
export const MAX_RULE_NAMES = 200;
/** A warning travels in a header, so it names this many rules and counts the rest. */
export const MAX_RULES_IN_WARNING = 5;
export const MAX_GROUPS = 1_000;
export const MAX_GROUP_MEMBERS = 10_000;
export const MAX_CLIENTS = 100;
export const MAX_REDIRECT_URIS = 20;
export const MAX_REQUEST_SECONDS = 5 * MINUTE;

// Slow clients, faults and stopping
export const DEFAULT_CLIENT_TIMEOUT_SECONDS = 30;
// Longer than the minute for which most proxies keep a connection.
export const DEFAULT_IDLE_TIMEOUT_SECONDS = 72;
export const MIN_CLIENT_BYTES_PER_SECOND = KIB;
export const DEFAULT_STOP_TIMEOUT_SECONDS = 20;
export const POSTGRES_SILENCE_SECONDS = 3;
export const MAX_FIRST_ANSWER_SECONDS = 5;
export const MAX_STATEMENT_SECONDS = MINUTE;
export const MAX_IDLE_WRITE_SECONDS = 10;
// Longer than MAX_IDLE_WRITE_SECONDS, so that an abandoned transaction ends before those who wait for it give up.
export const MAX_LOCK_WAIT_SECONDS = 12;
export const OUTAGE_RETRY_SECONDS = 2;
export const OUTAGE_LOG_SECONDS = 10;
// How long a caller waits for an outcome to be recorded. The recording itself is retried for as long as the replica lives.
export const OUTCOME_WAIT_SECONDS = 5;

// Reading files
export const MAX_READ_SECONDS = MINUTE;
export const MAX_READER_MEMORY_BYTES = 1024 * MIB;
export const MAX_READERS = 2;
export const READER_IDLE_SECONDS = 30;
export const MAX_QUEUED_READS = 64;
export const MAX_QUEUED_READS_PER_TENANT = 24;
export const MAX_UNPACKED_BYTES = 128 * MIB;
export const MAX_ARCHIVE_ENTRIES = 5_000;
export const MAX_PDF_PAGES = 1_000;
export const MAX_TABLE_CELLS = 5_000_000;
export const MAX_TEXT_CHARS = 32 * MIB;
export const MAX_NOTICES_PER_KIND = 5;
export const MAX_EXCERPT_CHARS = 400;
export const MAX_FINDINGS_PER_CHECK = 10;
/** For the facts of one document: its registers, the statuses or severities of each, and the rows that are compared. */
export const MAX_TALLIED_REGISTERS = 8;
export const MAX_TALLIED_VALUES = 12;
export const MAX_COMPARED_ROWS = 20_000;
export const MAX_TREND_FILINGS = 5;
export const MAX_BRIEF_TOKENS = 8_000;
export const MAX_PASSAGES = 8;
export const MAX_QUERY_CHARS = 500;
export const MAX_PROMPT_DOCUMENT_LINKS = 20;
export const MAX_PASSAGE_CHARS = 700;

// The pack
export const MAX_PACK_DOCUMENTS = 500;
/** How long before a review its owner is reminded, unless a quarter of the interval is less. */
export const DOCUMENT_REMINDER_DAYS = 14;
export const MAX_PACK_SECTIONS = 20;
export const MAX_SLUG_CHARS = 64;
export const MAX_INTERVAL_DAYS = 3_660;
export const MAX_CLOSED_STATUSES = 50;

// A tenant's own workflows
export const MAX_WORKFLOWS = 100;
export const MAX_WORKFLOW_CHARS = 20_000;
export const MAX_WORKFLOW_ARGUMENTS = 20;
export const MAX_WORKFLOW_LINKS = 50;
export const MAX_LIBRARY_DOCUMENTS = 500;
export const KIT_CACHE_BYTES = 64 * MIB;

// The tracker and notes
export const MAX_ISSUE_CHARS = 20_000;
export const SPRINT_DAYS = 14;
// Applies to open issues and to closed ones separately.
export const MAX_SPRINT_ISSUES = 25;
export const MAX_LEFT_OUT_ISSUES = 500;
// A note's words must fit one tsvector, which holds 1 MB.
export const MAX_NOTE_CHARS = 100_000;
export const MAX_NOTE_READERS = 200;
export const MAX_NOTES_PER_MEMBER = 5_000;
export const DEFAULT_NOTE_RESULTS = 10;
export const MAX_NOTE_RESULTS = 50;

// Reading
export const MAX_PART_BYTES = 24_000;
export const MAX_INLINE_INDEX_CHARS = 256 * KIB;
export const MAX_DIFF_CHARS = MIB;
export const MAX_DIFF_LINES = 1_000;
export const DIFF_TIMEOUT_MS = 2_000;

// Notifications and outbound HTTP
export const MAX_CHANNELS = 10;
// Each of these three is counted over THROTTLE_WINDOW_SECONDS.
export const MAX_TEST_MAILS_PER_TENANT = 20;
export const MAX_TEST_MAILS_PER_MAILBOX = 10;
export const MAX_MAILS_PER_CHANNEL = 200;
export const MAX_URL_CHARS = 2_000;
export const MAX_OUTBOUND_BYTES = MIB;
export const OUTBOUND_TIMEOUT_MS = 10_000;
export const MAX_RETRY_AFTER_SECONDS = DAY;
export const BUSY_RECEIVER_PAUSE_SECONDS = 5;
export const REMINDER_SECONDS = DAY;
export const STALE_JOB_SECONDS = 2 * MINUTE;

// Providers and policy
export const MAX_PROVIDERS = 50;
export const MAX_CONNECTORS = 50;
export const MAX_PROVIDER_CHANGES = 600;
export const MAX_PROVIDER_COMMANDS = 5_000;
export const MAX_DEFINITIONS_BYTES = 32 * MIB;
export const MAX_UPSTREAM_BYTES = 8 * MIB;
/** How many members' accounts are tried for reading a server's definitions, once the admin's own is gone. */
export const MAX_FALLBACK_ACCOUNTS = 3;
export const MAX_UPSTREAM_DEPTH = 500;
export const MAX_REDIRECTS = 5;
/** The shortest limit that a host puts on a name. */
export const MAX_TOOL_NAME_CHARS = 64;
export const MAX_DIRECT_TOOLS = 80;
export const MAX_PINNED_COMMANDS = 20;
/** Patterns among one provider's effects, and patterns and providers' defaults among a tenant's approval rules. */
export const MAX_PATTERNS = 200;
export const MAX_TOOL_SETS = 200;
/** The names and patterns of one tool set. */
export const MAX_TOOL_SET_ENTRIES = 500;
/** The API keys of one provider, all of which go with each request. */
export const MAX_CREDENTIAL_KEYS = 4;
/** Of a description's security requirements, and of the parts of each, those that a credential is held against. */
export const MAX_KEY_DEMANDS = 20;
/** The OAuth scope that a service may have us ask for. */
export const MAX_SCOPE_CHARS = 4_000;
export const MAX_POLICY_RULES = 200;
export const MAX_EXPRESSION_CHARS = 2_000;
/** For all the rules of one call together, and for checking one input against its schema. */
export const MAX_CHECK_MS = 500;
/** For all the rules of one listing together, and for checking a policy that is being saved. */
export const MAX_LISTING_MS = 5_000;
export const UPSTREAM_LIST_MS = 2_000;
export const UPSTREAM_CHECK_SECONDS = MINUTE;
export const IDENTITY_HEADER_SECONDS = MINUTE;
export const APPROVAL_STATEMENT_SECONDS = 60;
export const LEASE_SECONDS = 20;
export const MAX_SERVICE_CLIENTS = 10_000;
export const PROVIDER_CACHE_BYTES = 448 * MIB;
export const SEARCH_CACHE_BYTES = 192 * MIB;
export const DEFINITIONS_CACHE_BYTES = 128 * MIB;
export const COMMAND_NAMES_CACHE_BYTES = 64 * MIB;
export const SERVICE_CLIENT_CACHE_BYTES = 96 * MIB;
/** A larger answer of an OpenAPI service goes to a host once, as structured content, and only its start as text. */
export const MAX_TWICE_SENT_CHARS = MIB;

// OpenAPI services
export const MAX_SPEC_BYTES = 32 * MIB;
export const MAX_SPEC_DEPTH = 128;
export const MAX_SPEC_ALIASES = 10_000;
export const MAX_SPEC_VALUES = 3_000_000;
export const MAX_SPEC_SECONDS = MINUTE;
export const MAX_SPEC_HEAP_MIB = 1024;
export const MAX_QUEUED_SPECS = 8;
export const MAX_INPUT_SCHEMA_BYTES = 512 * KIB;
/** How much a listed input schema may grow as its references are written out. */
export const MAX_LISTED_SCHEMA_GROWTH_CHARS = 48 * KIB;
/** In levels of JSON. Hosts written in Rust parse no message that is over 128 deep. */
export const MAX_LISTED_SCHEMA_DEPTH = 56;
export const MAX_RESULT_SCHEMA_BYTES = 3 * KIB;
export const MAX_OPERATION_DESCRIPTION_CHARS = 4_000;
export const MAX_OPERATION_SECONDS = MINUTE;
export const MAX_READ_RETRIES = 2;
export const MAX_RETRY_WAIT_SECONDS = 5;

// Release notes
export const MAX_RELEASE_REPOS = 10;
export const MAX_MERGED_PRS = 500;
export const MAX_PR_PAGES = 20;
export const MAX_PR_BODIES = 25;
export const MAX_PR_BODY_CHARS = 8_000;
export const MAX_RELEASE_BODY_CHARS = 125_000;
export const MAX_GITHUB_SECONDS = 45;
export const MAX_GITHUB_BACKOFF_SECONDS = HOUR;

// Finding and describing commands
export const MAX_SEARCH_WORDS = 24;
export const SEARCHED_DESCRIPTION_CHARS = 400;
export const MAX_EXAMPLE_DEPTH = 10;
export const MAX_EXAMPLE_VALUES = 500;

// Tasks
export const TASK_SECONDS = 7 * DAY;
export const MAX_TASKS_PER_MEMBER = 1_000;
export const TASK_POLL_MS = 2_000;
export const TASK_RETRY_MS = 30_000;
export const TASK_RUN_WAIT_MS = 10_000;

// Upstream MCP servers
export const MAX_UPSTREAM_CALL_SECONDS = 10 * MINUTE;
export const MAX_QUESTION_SECONDS = 5 * MINUTE;
export const MAX_QUESTION_ROUNDS = 20;
export const OLDER_ERA_RETRY_SECONDS = 5 * MINUTE;
export const UPSTREAM_CONNECT_MS = 10_000;
export const MAX_DISCOVERY_SECONDS = 20;
export const MAX_UPSTREAM_PAGES = 1_000;
export const MAX_UPSTREAM_LIST_ITEMS = 5_000;
export const MAX_SESSIONS_PER_CLIENT = 16;
export const MAX_IDLE_SERVICE_CLIENTS = 500;
export const UPSTREAM_IDLE_SECONDS = 2 * MINUTE;
export const WRITTEN_SESSION_IDLE_SECONDS = 30 * MINUTE;
export const SESSION_PING_SECONDS = 20;
export const SESSION_TOUCH_SECONDS = 30;
export const LOST_SESSION_SECONDS = DAY;
export const MAX_SESSION_WRITES_SHOWN = 20;
export const MAX_SHOWN_INPUT_CHARS = 1_000;
export const MAX_REWATCH_SECONDS = 30;
export const MAX_LETTERS_PER_MEMBER = 200;
export const LETTER_SECONDS = MINUTE;
export const MAILBOX_POLL_MS = 200;
export const PARKED_SILENCE_MS = 10_000;

// The command line
export const MAX_FOLLOWED_PAGES = 100;
export const MAX_SUGGESTION_TRIES = 6;
export const MAX_CONFIG_BYTES = 64 * MIB;

// Prompt measurement
export const PROMPT_USE_DAYS = 400;
export const MAX_MEASURED_HOSTS = 50;
export const MAX_BUFFERED_PROMPT_COUNTS = 50_000;
export const PROMPT_USE_FLUSH_MS = 2_000;
export const PROMPT_USE_PATIENCE_MS = 60_000;

// Motions
export const MAX_MOTIONS = 200;
export const MAX_MOTION_CHARS = 100_000;
export const MAX_MOTION_STEPS = 100;
export const MAX_LOOP_TURNS = 1_000;
export const MAX_RUN_STEPS = 10_000;
export const MAX_STEP_BYTES = 16 * MIB;
export const MAX_RUN_BYTES = 128 * MIB;
export const MAX_STEP_PAGES = 500;
export const MAX_ACTIVE_RUNS = 100;
export const MAX_RUNS_PER_HOUR = 600;
export const MAX_ECHOES = 50;
export const MAX_MESSAGE_CHARS = 3_000;
export const MAX_MESSAGE_RECIPIENTS = 100;
/** The steps that notify in one tenant, over THROTTLE_WINDOW_SECONDS. */
export const MAX_MOTION_MESSAGES = 200;
export const MIN_POLL_SECONDS = MINUTE;
export const MAX_JUDGEMENT_TOKENS = 200_000;
export const MAX_MODEL_CALL_SECONDS = MINUTE;
export const MAX_PREVIEW_READS = 20;
export const MAX_COMPOSER_ROUNDS = 16;
export const MAX_COMPOSER_TOKENS = 300_000;
export const MAX_COMPOSER_SECONDS = 4 * MINUTE;
export const MAX_COMPOSITIONS = 20;
export const RUN_RETENTION_SECONDS = 90 * DAY;

// Canonical names
export const MAX_MAPPED_OBJECTS = 50;
export const MAX_MAPPED_FIELDS = 200;
export const MAX_FIND_CONDITIONS = 20;
export const DEFAULT_FIND_RECORDS = 200;
export const MAX_FIND_RECORDS = 2_000;
export const MAPPING_CACHE_BYTES = 64 * MIB;

// Lists
export const DEFAULT_PAGE_ITEMS = 50;
export const MAX_PAGE_ITEMS = 200;
export const MAX_COMPLETIONS = 100;

// Rates
export const DEFAULT_REQUESTS_PER_MINUTE = 6_000;
export const DEFAULT_STREAMS = 100;
// A tenant's limits as multiples of one member's, unless the operator sets them.
export const MEMBER_RATES_PER_TENANT = 10;
export const MEMBER_STREAMS_PER_TENANT = 200;
export const REPLICA_SILENCE_SECONDS = 5;
export const RATE_CACHE_ENTRIES = 200_000;
export const MAX_STREAM_URIS = 200;
export const MAX_OPEN_REQUESTS_PER_MEMBER = 50;
export const MAX_BATCH_DECISIONS = 100;
export const MAX_SUMMARY_TEMPLATE_CHARS = 200;
export const MAX_SUMMARY_TEMPLATE_FIELDS = 8;
/** How long a request that came to nothing stays in its requester's inbox. */
export const INBOX_FOLLOW_UP_DAYS = 14;
export const MAX_QUEUED_WRITES_PER_TENANT = 500;
export const THROTTLE_WINDOW_SECONDS = 15 * MINUTE;
export const MAX_SIGN_IN_FAILURES_PER_ACCOUNT_AND_ADDRESS = 10;
export const MAX_SIGN_IN_FAILURES_PER_ACCOUNT = 100;
export const MAX_SIGN_IN_FAILURES_PER_ADDRESS = 300;
export const MAX_PASSKEYS_PER_MEMBER = 10;
export const MAX_RESET_MAILS_PER_ACCOUNT = 3;
export const MAX_RESET_MAILS_PER_ADDRESS = 50;
export const MAX_FETCHES_PER_HOST = 300;
export const MAX_DEVICE_CODES_PER_ADDRESS = 50;
export const MAX_SUBSCRIPTIONS_PER_MEMBER = 2_000;
export const MAX_REGISTRATIONS_PER_ADDRESS = 1_000;

// A tenant's shares, unless the operator sets them, and a replica's totals
export const DEFAULT_DATABASE_CONNECTIONS = 10;
export const WRITE_CONNECTIONS_PER_TENANT = 2;
export const MAX_CONNECTION_WAIT_SECONDS = 10;
export const MAX_CONNECTION_WAITERS = 1_000;
export const DEFAULT_IN_FLIGHT_MIB = 128;
export const REPLICA_IN_FLIGHT_MIB = 512;
/** From this size on, a request or an answer counts as in flight. */
export const LARGE_BYTES = MIB;
// Shorter than DEFAULT_CLIENT_TIMEOUT_SECONDS, after which an upload that has not moved is cut off.
export const MAX_IN_FLIGHT_WAIT_SECONDS = 25;
export const MAX_IN_FLIGHT_WAITERS = 500;
/** What an export counts for the pages of the ledger that it has in memory. */
export const EXPORT_BUFFER_BYTES = 2 * MIB;
export const DEFAULT_OPEN_CALLS = 500;
export const MAX_OPEN_CALLS = 4_000;
export const DEFAULT_JOBS = 6;
export const JOB_WORKERS = 32;
export const DEFAULT_STORAGE_MIB = 100 * 1024;
export const LIMITS_POLL_MS = 2_000;
export const USE_REPORT_MS = 5_000;

// Work on tenants' expressions, schemas and large JSON
export const MAX_TURN_MS = 3;
export const JSON_PIECE_CHARS = 32 * KIB;
export const DEFAULT_THREADS = 2;
export const MAX_THREADS = 4;
export const MAX_THREAD_WAIT_SECONDS = 8;
export const MAX_THREAD_WAITERS = 1_000;
export const MAX_THREAD_HEAP_MIB = 1024;
export const MAX_THREAD_RESULT_CHARS = 64 * MIB;
export const MAX_TASK_SECONDS = 20;
export const THREAD_IDLE_SECONDS = MINUTE;
export const THREAD_CACHE_BYTES = 256 * MIB;
export const EXPRESSION_CACHE_BYTES = 32 * MIB;
export const SCHEMA_CACHE_BYTES = 64 * MIB;
export const LISTING_CACHE_BYTES = 32 * MIB;

// Writes that commit together
export const MAX_BATCH_WRITES = 128;
// After this long no further write joins a batch, so the first ones are not kept from their answers.
export const MAX_BATCH_MS = 25;

// SCIM
export const MAX_SCIM_TOKENS = 10;
export const MAX_SCIM_USERS = 50_000;
export const MAX_SCIM_USER_CHARS = 32_000;
export const MAX_SCIM_NAME_CHARS = 500;
export const MAX_SCIM_FILTER_CHARS = 1_000;
export const MAX_SCIM_OPERATIONS = 1_000;
/** The characters that the operations of one PATCH may go through or write, in all. */
export const MAX_SCIM_PATCH_WORK = MAX_SCIM_OPERATIONS * MAX_SCIM_USER_CHARS;
export const MAX_SCIM_PAGE_ITEMS = 1_000;
export const MAX_SCIM_REQUESTS_PER_MINUTE = 6_000;

// Identity providers
export const MAX_ASSERTION_SECONDS = HOUR;
export const MAX_ROLE_MAPPINGS = 200;
export const MAX_IDENTITY_PROVIDER_SAVES = 60;
export const IDENTITY_CHECK_SECONDS = 15 * MINUTE;
export const IDENTITY_GRACE_SECONDS = 4 * HOUR;
export const UNCHECKED_ACCESS_SECONDS = 12 * HOUR;
export const IDENTITY_TEST_SECONDS = DAY;
export const IDENTITY_CLOCK_SKEW_SECONDS = 90;
export const IDENTITY_METADATA_SECONDS = DAY;
export const IDENTITY_METADATA_CACHE_BYTES = 32 * MIB;

// Proof
export const MAX_CHECKPOINTS = 1_000;
// Verification and exports read the ledger a page at a time.
export const LEDGER_PAGE_ENTRIES = 400;
export const LEDGER_PAGE_BYTES = 256 * KIB;
export const LEDGER_PAGE_DOCUMENTS = 4;
/** How many entries an export searches for one page. */
export const LEDGER_PAGE_SPAN = 10_000;
/** A job adds entries to the tree so many at a time, which must be a multiple of 256. */
export const TREE_PAGE_ENTRIES = 1_024;
export const TREE_STEP_MS = 5_000;
/** A checkpoint or a proof hashes up to so many entries that the job has not reached. */
export const MAX_UNSTORED_TREE_ENTRIES = 16_384;
/** A small bundle has consistency proofs for so many of the checkpoints that were handed out last. */
export const RECENT_CHECKPOINTS = 8;
export const MAX_TIMESTAMP_BYTES = 64 * KIB;
/** A tenant's receipts of so many seconds share one timestamp. */
export const TIMESTAMP_INTERVAL_SECONDS = 5;
export const MAX_TIMESTAMP_BACKOFF_SECONDS = 5 * MINUTE;
export const INCREMENTAL_CHECK_MS = 2_000;
export const FULL_CHECK_STEP_MS = 5_000;
/** A full check that has not moved for this long can be started again. */
export const STALLED_CHECK_SECONDS = 10 * MINUTE;
export const MAX_BUNDLE_BYTES = 3 * 1024 * MIB;
export const MAX_BUNDLE_FILES = 2_000;
export const MAX_BUNDLE_RECORD_BYTES = 16 * MIB;
/** Indenting a larger record could take it past what a verifier reads. */
export const MAX_INDENTED_JSON_CHARS = 128 * KIB;
export const MAX_CHECKPOINTS_SINCE = 100;
/** How far a receipt's time may be ahead of its timestamp's, since two clocks differ. */
export const MAX_STAMP_SKEW_SECONDS = 5 * MINUTE;
export const MAX_BUNDLE_SECONDS = 30 * MINUTE;
export const MAX_BUNDLE_EXPORTS = 6;
export const MAX_BUNDLE_EXPORTS_PER_TENANT = 3;
export const MAX_PDF_SECONDS = MINUTE;
export const MAX_PDF_HEAP_MIB = 512;

// Keys and retention
// How long a new key is published before it signs: services that check our identity header keep a copy of /jwks.
export const KEY_NOTICE_SECONDS = 15 * MINUTE;
export const MAX_KEY_NOTICE_SECONDS = 30 * DAY;
export const STORAGE_KEY_NOTICE_SECONDS = 10;
export const REENCRYPTION_BATCH_ROWS = 100;
export const KEY_OVERLAP_SECONDS = 5 * MINUTE;
export const DEFAULT_ACCESS_LOG_DAYS = 400;
// Postgres enforces this minimum, with the row-level policy keeps_recent.
export const MIN_ACCESS_LOG_DAYS = 30;
export const MAX_ACCESS_LOG_DAYS = 36_500;
export const FAILED_JOB_RETENTION_SECONDS = 30 * DAY;
export const SWEEP_BATCH_ROWS = 5_000;

// The record of calls
export const ACCESS_BATCH_RECORDS = 500;
// How long a write's record waits for its replica to say how the call ended: one inside Postgres, and one that was sent.
export const OPEN_CALL_SECONDS = MINUTE;
export const OPEN_SENT_CALL_SECONDS = 20 * MINUTE;
export const MAX_REFUSED_BODY_BYTES = 65_536;
export const MAX_BLANKED_FIELDS = 200;
export const MAX_KEPT_ARGUMENT_CHARS = 8_000;
export const MAX_KEPT_STRING_CHARS = 1_000;
export const MAX_KEPT_DEPTH = 32;
export const DEFAULT_USAGE_SECONDS = 30 * DAY;
export const MAX_USAGE_ROWS = 5_000;
export const MAX_SIEM_HEADER_CHARS = 4_000;
// Datadog takes 1,000 records and 5 MB in a request, and common proxies 1 MiB.
export const SIEM_BATCH_RECORDS = 1_000;
export const SIEM_BATCH_BYTES = 900_000;
export const SIEM_POLL_SECONDS = 2;
export const SIEM_TAKEOVER_SECONDS = 15;
export const MAX_SIEM_BACKOFF_SECONDS = 10;
export const MAX_SIEM_PAUSE_SECONDS = MINUTE;

// Lifetimes
export const ACCESS_TOKEN_SECONDS = HOUR;
export const DECISION_TOKEN_SECONDS = 10 * MINUTE;
export const FRESH_SIGN_IN_SECONDS = 5 * MINUTE;
export const REFRESH_TOKEN_SECONDS = 30 * DAY;
export const REFRESH_GRACE_SECONDS = 10 * MINUTE;
export const GRANT_SECONDS = 365 * DAY;
export const BROWSER_SESSION_SECONDS = 12 * HOUR;
export const SIGN_IN_PAGE_SECONDS = HOUR;
export const BROWSER_MEMORY_SECONDS = 30 * DAY;
export const REPEATED_FORM_SECONDS = 2 * MINUTE;
export const FORM_CLAIM_SECONDS = 30;
export const INVITATION_SECONDS = 7 * DAY;
export const DEFAULT_APPROVAL_SECONDS = 7 * DAY;
export const MAX_APPROVAL_SECONDS = 90 * DAY;
export const ADMIN_RESET_SECONDS = DAY;
export const MAILED_RESET_SECONDS = HOUR;
export const UNUSED_REGISTRATION_SECONDS = 7 * DAY;
export const USED_REGISTRATION_SECONDS = 2 * GRANT_SECONDS;
export const LAST_GOOD_COPY_SECONDS = 30 * DAY;
export const DEVICE_CODE_SECONDS = 10 * MINUTE;
export const SUBSCRIPTION_SECONDS = 30 * DAY;
// Many hosts abandon a call near 60 seconds.
export const MAX_WAIT_SECONDS = 50;
export const REPEAT_WINDOW_SECONDS = DAY;

// Changes that are sent with an Idempotency-Key
export const MAX_IDEMPOTENCY_KEY_CHARS = 255;
export const KEPT_ANSWER_SECONDS = DAY;
export const MAX_KEPT_ANSWERS_PER_MEMBER = 500;
export const MAX_KEPT_ANSWER_CHARS = MIB / 4;
// A change that has not answered by then may have died with its replica.
export const UNANSWERED_CHANGE_SECONDS = 3 * MINUTE;

// A replica's memory and timers
/** Each cache has its own maximum, and together they get no more than this. */
export const CACHES_PART_OF_HEAP = 0.5;
export const CONTENT_CACHE_BYTES = 192 * MIB;
export const SNAPSHOT_CACHE_BYTES = 192 * MIB;
export const RECALL_CACHE_BYTES = 32 * MIB;
export const RECHECK_CACHE_BYTES = 32 * MIB;
export const TOKEN_CACHE_BYTES = 64 * MIB;
export const MAX_BUFFERED_ACCESS_RECORDS = 50_000;
export const PROBE_TIMEOUT_MS = 2_000;
export const JOB_POLL_MS = 2_000;
export const POOLED_JOB_POLL_MS = 500;
export const KEY_POLL_MS = 2_000;
export const HEAD_POLL_MS = 2_000;
export const KEEP_ALIVE_MS = 15_000;

/** A connector that has not been heard for this long counts as away. */
export const CONNECTOR_SILENCE_SECONDS = 20;
export const DEFAULT_CONNECTOR_PROCESSES = 50;
export const DEFAULT_CONNECTOR_IDLE_SECONDS = 10 * MINUTE;
/** Long enough for `npx` or `uvx` to download a server. */
export const MAX_SERVER_START_SECONDS = 3 * MINUTE;
/** How long one request waits for that. It is under the minute after which hosts and proxies give up. */
export const SERVER_START_WAIT_MS = 45_000;
export const MAX_SERVER_MESSAGE_CHARS = 32 * MIB;
export const CONNECTOR_DRAIN_SECONDS = MINUTE;
export const CONNECTOR_HEARTBEAT_SECONDS = 4;
/** After its link breaks, calls wait this long for an instance to attach again. */
export const CONNECTOR_RETURN_SECONDS = 6;
/** A relayed call is withdrawn if the replica that has the link does not take it in this time. */
export const CONNECTOR_CLAIM_SECONDS = 3;
export const MAX_CONNECTOR_INSTANCES = 16;
/** For one connector, over THROTTLE_WINDOW_SECONDS. */
export const MAX_CONNECTOR_ATTACHMENTS = 600;
/** One WebSocket message from a connector. Longer answers come in pieces. */
export const MAX_LINK_MESSAGE_BYTES = MIB;
export const MAX_LINK_MESSAGE_FRAMES = 1_000;
export const MAX_LINK_EXCHANGES = 5_000;
/** What may wait for a connector to read it, and what may wait to be relayed from one. */
export const MAX_LINK_BACKLOG_BYTES = 16 * MIB;
/** What one tenant's connectors have sent to a replica, and no call has read yet. */
export const MAX_UNREAD_ANSWER_BYTES = 128 * MIB;
