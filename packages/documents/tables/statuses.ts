const FINAL =
  /^\P{L}*(closed|cancell?ed|withdrawn|rejected|retired|terminated|archived|revoked|removed|waived|exempt|duplicate|false.positive|won.?t.?fix|risk.accepted)(?!\p{L})/iu;

/** These may tell of one stage alone, as in "Approved - not started". */
const STAGE_DONE =
  /^\P{L}*(done|completed?|resolved|fixed|remediated|mitigated|treated|accepted|transferred|avoided|implemented|effective|approved|passed|compliant|verified|finished)(?!\p{L})/iu;

const UNDER_WAY = /progress|pending|partial|partly|ongoing|waiting|re-?opened|(?<![\d.,])\d{1,2}([.,]\d+)? ?%/i;

const TO_COME =
  /\b(not\b(?! (required|needed|applicable))|yet|no$|due\b(?! (to|diligence))|unstarted|(?<!as )(planned|scheduled)|on.hold|open|delayed|deferred|blocked|outstanding|incomplete|in.part|to.?do|to.(be|start)|for.\w+(tion|ment)|under.?way|(in|under).(review|test)|ready|backlog|queued)/i;

/** Whether a status says that nothing is left to do. */
export const isClosedStatus = (status: string): boolean =>
  !UNDER_WAY.test(status) && (FINAL.test(status) || (STAGE_DONE.test(status) && !TO_COME.test(status)));
