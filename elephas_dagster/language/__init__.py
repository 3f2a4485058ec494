"""What Elephas knows of English: words, numbers, dates, sentences and questions."""
