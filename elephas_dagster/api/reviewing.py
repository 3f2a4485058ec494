"""What the console shows: an entity's page, the diary of passes, and the queues to review."""

from elephas_dagster.browse import dossier as pages
from elephas_dagster.browse import review_queues
from elephas_dagster.pipeline.reading import on_root, on_root_and_queue

dossier = on_root(pages.dossier)
diary = on_root(pages.diary)
learned = on_root(pages.learned)
desk = on_root_and_queue(review_queues.desk)
matches_to_review = on_root_and_queue(review_queues.matches_to_review)
candidates_to_review = on_root_and_queue(review_queues.candidates_to_review)
conflicts_to_review = on_root_and_queue(review_queues.conflicts_to_review)
