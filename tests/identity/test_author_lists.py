"""The benchmark that scores matching on a .mailmap."""

from benchmarks.authors import Author, merged_pairs, read_mailmap

MAILMAP = """# Proper Name <proper address> Commit Name <commit address>
Robert Thackwray <rt@one.example> <Robert@two.example>
John Smith <john@one.example> <js@two.example>
!mossykettle <kettle@one.example>
"""


def test_the_true_pairs_come_from_the_file_and_the_merged_ones_from_a_pass(memory):
    authors, true = read_mailmap(MAILMAP)
    rare = Author("Robert Thackwray", "robert@two.example"), Author("Robert Thackwray", "rt@one.example")
    common = Author("John Smith", "john@one.example"), Author("John Smith", "js@two.example")
    assert (len(authors), true) == (5, {rare, common})
    assert merged_pairs(authors, memory.root) == {rare}
