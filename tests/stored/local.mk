if ORRERY_ENGINE
TESTS += tests/stored/open.sh
endif
EXTRA_DIST += tests/stored/open.sh tests/stored/version1.h5.gz tests/stored/version1.trace.gz tests/stored/version2.model
