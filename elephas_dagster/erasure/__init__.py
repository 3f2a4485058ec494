"""Recognises what was erased without naming it, and takes it out of text. Nothing here touches a root."""
