# Models of the lock-free protocols, for Spin.
if ORRERY_ENGINE
TESTS += tests/models/check.sh
endif
EXTRA_DIST += tests/models/check.sh tests/models/sleep.pml tests/models/tickets.pml
