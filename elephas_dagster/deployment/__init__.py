"""Running under Dagster: its instance, its processes, its history, and the tags and timing of its runs."""

# The variable in which `elephas up` tells Dagster's processes where the console is.
CONSOLE_URL = "ELEPHAS_CONSOLE_URL"
# The variable that gives the first daily partition, as YYYY-MM-DD.
FIRST_DAY = "ELEPHAS_FIRST_DAY"
# The variable that gives a server its token. Unlike an argument, it is hidden from other users.
TOKEN = "ELEPHAS_TOKEN"
