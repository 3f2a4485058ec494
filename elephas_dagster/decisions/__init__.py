"""What all decisions share: who may override whom, their entry in the ledger, the queue and the log."""
