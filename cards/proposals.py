"""Say what code that waits for approval is about to do."""

from cards.reply import Proposal
from cards.wording import clip, say

MOST_LISTED = 8


def sentences(proposal: Proposal) -> tuple[str, str]:
    """The model's account if it gave one, then what can be seen in the code itself."""
    tables, columns = _listed(proposal.tables), _listed(proposal.columns)
    key = "plan_columns" if columns else "plan_tables" if tables else "plan_code"
    facts = [say(key, tables=tables, columns=columns)]
    facts += [say("plan_chart")] * proposal.draws + [say("plan_keep")] * proposal.keeps
    seen = say("join_sentences").join(facts)
    lead = say("plan_saved", name=proposal.saved) if proposal.saved else proposal.sentence
    return (lead, seen) if lead else (seen, "")


def _listed(names: list[str]) -> str:
    more = [say("more", count=len(names) - MOST_LISTED)] if names[MOST_LISTED:] else []
    return say("join_list").join([clip(name, 60) for name in names[:MOST_LISTED]] + more)
