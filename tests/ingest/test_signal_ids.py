"""Signal ids never change: decisions rest on them, and a file that is read again must add nothing.

Release 3.0.0 computed these. If one fails, mend the reader and leave the id as it is.
"""

import pytest

ADA = {"name": "Ada Quill", "type": "Person"}
NOON = "2026-04-01T12:00:00Z"
JOURNAL = "journals/ocas-weave/2026-04-01/r.json"
FORMS = {
    "full envelope": (
        JOURNAL,
        {
            "run_identity": {
                "run_id": "r1",
                "skill_name": "ocas-weave",
                "timestamp_start": NOON,
                "journal_type": "research",
            },
            "decision": {
                "payload": {
                    "entities_observed": [
                        {"name": "Ada Quill", "type": "Person", "email": "ada@quill.example", "confidence": "high"}
                    ],
                    "relationships_observed": [{"source": "Ada Quill", "type": "lives_in", "target": "Lisbon"}],
                    "preferences_observed": [{"preference": "jazz"}],
                }
            },
        },
        ["sig_1d3add112d26190a", "sig_65d3d95bb26223c7", "sig_ac205c7c2f006972"],
    ),
    "bare list": (JOURNAL, {"entities": [ADA, "Zoë Brânküşel"]}, ["sig_2a7ada469cd0a5ea", "sig_5d1d78fd905a1ed0"]),
    "bare employer with an end": (
        JOURNAL,
        {
            "run_id": "r1",
            "confidence": 0.9,
            "relationships": [
                {"source": "Ada Quill", "type": "works_at", "target": "Fernhill", "end_date": "2021-06-01"}
            ],
        },
        ["sig_fe03ef166d176766"],
    ),
    "links inside an entity": (
        JOURNAL,
        {
            "run_id": "r1",
            "entities": [
                {"name": "Ada Quill", "type": "Person", "relationships": [{"type": "parent_of", "target": "Bo Quill"}]}
            ],
        },
        ["sig_1eb60db77e6b35c1", "sig_5cc7763adaa8b4e0"],
    ),
    "time without a zone": (
        "journals/sift/2026-04-01.json",
        {"timestamp": "2026-04-01 09:30", "user_relevance": "user", "entities": [ADA]},
        ["sig_dc7599ae843e35e1"],
    ),
    "challenger": (
        "journals/2026-04-01/cg_1/challenger.json",
        {"run_id": "r1", "skill": "sift", "entities": [ADA]},
        ["sig_b9bc971794057ad7"],
    ),
    "action in a log": (
        "journals/ocas-dispatch/action.jsonl",
        {"ts": NOON, "action": {"side_effect_intent": "send_email", "side_effect_executed": True}},
        ["sig_dea96cd553738865"],
    ),
    "intake": (
        "db/ocas-elephas/intake/s1.signal.json",
        {"id": "s1", "source_skill": "ocas-look", "timestamp": NOON, "payload": ADA},
        ["sig_3b723a5e5c596505"],
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_signal_has_the_id_that_the_release_gave_it(read, form):
    path, document, ids = FORMS[form]
    assert sorted(read(document, path).ids) == ids
