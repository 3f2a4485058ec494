"""The weights that order recall's results. What is supported scores from SUPPORTED, and what is only related below."""

SUPPORTED = 0.8
DEMOTED = 0.5  # the share of its score that a result keeps when it loses its support
BEHIND_CORRECTION = 0.99  # the most that older evidence scores, as a share of a correction's score

# A claim's fit is the share of the question's words that it has, plus its similarity, scaled to at most 1.
FULL_FIT_WITH_MEANING = 1.5
SUPPORTED_CLAIM, SUPPORTED_CLAIM_FIT, CORRECTION = 0.9, 0.05, 0.05
RELATED_CLAIM, RELATED_CLAIM_FIT = 0.35, 0.4
SUPERSEDED_CLAIM = 0.8  # a factor

# An event's rank among events is scaled by how well the best of them fits.
EVENT, EVENT_FIT = 0.35, 0.35
# A passage gains with the share of the words that it has. The weakest of those found scores half as much as the best.
PASSAGE, PASSAGE_FIT = 0.35, 0.35
PROFILE = 0.75
ASKED_INFERENCE, NEARBY_INFERENCE = 0.6, 0.2

# A related fact scores its fit times one of these, by whether its relationship was asked for.
ASKED_FACT, NEARBY_FACT = 0.5, 0.2
# Its fit is that of its best named end, or else UNNAMED_ENDS, and gains from these.
UNNAMED_ENDS, BOTH_ENDS, SHARED_WORDS = 0.8, 0.2, 0.2
# A fact that is reversed or says the opposite tells more than one that is silent on the question.
NEAR_MISS = 0.15
SUPPORTED_IMPORTANCE, RELATED_IMPORTANCE = 0.1, 0.05
FIELD = 0.5  # the importance of one field, as a share of that of the node's description
