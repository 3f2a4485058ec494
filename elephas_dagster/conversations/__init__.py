"""What is said to an agent: events, memories, the profile, and claims about the owner."""
