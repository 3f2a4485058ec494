"""Answers questions, and packs what an agent should have in mind."""
