"""What Elephas knows of English.

`words`, `numbers` and `dates` read the parts of a text. `sentences` splits it, and `grammar` reads one sentence.
On those stand `questions`, `claim_support` and `fact_support`, which judge answers, and `gists`, which compares claims.
The words of each relationship type are in its record, in model/predicates.py.
"""
