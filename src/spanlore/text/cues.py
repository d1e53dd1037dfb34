"""The words that deny or doubt what stands near them."""

from itertools import product

from pydantic import BaseModel, ConfigDict


class Cues(BaseModel):
    """The lists that the user gave, which act on any text. One left at `None` is English, for English alone.

    Where two phrases begin alike, the longer counts. docs/concepts/negation.md describes each list.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    negated_before: tuple[str, ...] | None = None
    negated_after: tuple[str, ...] | None = None
    uncertain_before: tuple[str, ...] | None = None
    uncertain_after: tuple[str, ...] | None = None
    ignored: tuple[str, ...] | None = None
    scope_ends: tuple[str, ...] | None = None
    joiners: tuple[str, ...] | None = None
    clause_openers: tuple[str, ...] | None = None

    def is_given(self, name: str) -> bool:
        return getattr(self, name) is not None

    def phrases(self, name: str) -> tuple[str, ...]:
        """In the English lists, "free of|from" stands for two phrases."""
        given: tuple[str, ...] | None = getattr(self, name)
        if given is not None:
            return given
        choices = ([word.split("|") for word in phrase.split()] for phrase in _ENGLISH[name].split(","))
        return tuple(" ".join(words) for choice in choices for words in product(*choice))


_FOUND = (
    "seen|observed|found|detected|reported|present|noted|shown|confirmed|identified|demonstrated|appreciated|"
    "visualized|visualised|visible|evident|apparent|elicited|palpated|palpable|heard"
)
_ENGLISH = {
    "negated_before": "no, not, n't, never, neither, nor, without, w/o, cannot, nil, absent, "
    "none|absence|lack|devoid of, lacked|lacks|lacking, free of|from, negative|neg|-ve|unremarkable for, "
    "deny|denies|denied|denying, fail|fails|failed to, unable|unrelated to, no longer, instead of, "
    "rather than, nothing, ruled|rules out, ruled out for, negatives include",
    "negated_after": f"not|never|n't {_FOUND}, not|never|n't been|be {_FOUND}, no longer {_FOUND}, "
    f"not clearly|definitely|well {_FOUND}, ruled out, absent, negative|neg|-ve, none, denied, undetectable, "
    "-free|-negative, not|n't occur|recur|develop|appear, never occurred|recurred|developed, "
    "is|are|was|were|been excluded",
    "uncertain_before": "may|might|could, may|might not, "
    "possible|possibly|probable|probably|likely|perhaps|maybe, unlikely to, "
    "potential|potentially|presumed|presumably|presumptive|putative, suspect|suspected, "
    "suspicion|possibility|question|suggestive of, suspicion|suspicious|concern|concerning|worrisome for, "
    "suggest|suggests|suggesting, whether, if, rule out, r/o, evaluate|assess for, cannot|not|n't exclude, "
    "cannot|not|n't rule out, unable to exclude, unable to rule out, appear|appears|seem|seems to, "
    "alleged|allegedly|reportedly|questionable|equivocal",
    "uncertain_after": "cannot|not|n't be|been excluded, cannot|not|n't be|been ruled out, not excluded, "
    "not ruled out, cannot|not be entirely|completely excluded, to|should|must be excluded, "
    "to|should|must be ruled out, suspected, possible|likely|unlikely|unclear|uncertain|unsure|doubtful",
    "ignored": "not only|just|merely|least|surprisingly|necessarily|uncommon|unusual|infrequently, "
    "no|without doubt|wonder|question, without delay|contrast, no fewer|less|later|matter, no more than, "
    "no one but, or not, with and|or without, gram|triple|false negative, "
    "gram-negative|triple-negative|false-negative, to suggest, as|if possible, not otherwise specified, "
    "not|never been reported|described, not|never previously been reported|described, "
    "not|never previously reported|described",
    "scope_ends": "but, however, although, though, yet, whereas, while, except, apart|aside from, other than, "
    "besides, because, until, unless, which, who, whose, where, despite, so, therefore, thus, then, instead, "
    "positive|notable|remarkable|significant for",
    "joiners": "or, nor, and, of, between, the, a, an, any, other, induced, related, associated, with, by",
    "clause_openers": "that, whether, if",
}
