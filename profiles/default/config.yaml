# Applies to every run, also beside another profile, so it names no cores and no executor.
scheduler: greedy
rerun-incomplete: true
# The workflow takes its own lock, which a killed run does not leave behind.
nolock: true
quiet: [rules, host]
