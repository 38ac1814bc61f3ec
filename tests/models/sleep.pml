/* The protocol of src/worker/idle.c, with the soloist and the watch. Each task blocks until all have started,
 * so a task that is left beside a sleeping worker shows as a deadlock. Only the watch's quick tick exists here:
 * no other timeout may be what saves a run.
 *
 * Each statement is one access to shared memory. In the code they are all sequentially consistent, so these
 * interleavings are all that a weakly ordered CPU can show. The first two mutations are what it could do to
 * weaker ones.
 *
 * MUTATION 1: the offer's loads pass its store.
 * MUTATION 2: a worker's last look passes its stores.
 * MUTATION 3: a searcher that finds a task wakes nobody.
 * MUTATION 4: a new soloist does not alert the watch.
 * MUTATION 5: the watch rests once `sleeping` equals the number of workers. */
#define WORKERS 2
#define NOBODY 255
#define RESTING 0
#define SLOW 1
#define QUICK 2

byte offered, started, soloist = NOBODY, watch_state;
short sleeping, searching;
bool asleep[WORKERS];

/* With two workers, waking up to two is waking all. */
inline rouse(other, just_one) {
	if
	:: atomic { !woke && sleeping > 0 };
		if
		:: atomic { asleep[other] -> asleep[other] = false };
			searching++;
			atomic { sleeping--; woke = just_one }
		:: !asleep[other]
		fi
	:: woke || sleeping <= 0
	fi
}

inline rouse_some(just_one) {
	rouse(0, just_one);
	rouse(1, just_one);
	woke = false
}

inline has_work() {
	found = soloist == NOBODY || soloist == me;
	found = found && offered > 0
}

inline set_searching(value) {
	atomic { searching = searching + value - is_searching; is_searching = value }
}

inline alert() {
	if
	:: watch_state == QUICK
	:: watch_state == RESTING -> watch_state = QUICK
	:: watch_state == SLOW ->
		if
		:: soloist != NOBODY -> watch_state = QUICK
		:: else
		fi
	fi
}

inline idle_sleep() {
	soloist = (soloist == me -> NOBODY : soloist);
#if MUTATION == 2
	has_work();
#endif
	sleeping++;
	asleep[me] = true;
	set_searching(false);
#if MUTATION != 2
	has_work();
#endif
	if
	:: atomic { found && asleep[me] -> asleep[me] = false; found = false }; sleeping--; set_searching(true)
	:: atomic { !asleep[me] -> is_searching = true; found = false }
	fi;
	alert()
}

/* A worker may become the soloist once, as after earlier tiny tasks, and may spin before it sleeps. */
proctype worker(byte me) {
	bool found, woke, is_searching, was_soloist;
	do
	:: atomic { !was_soloist && !is_searching && soloist == NOBODY -> soloist = me; was_soloist = true };
#if MUTATION != 4
		alert()
#endif
	:: found = soloist == NOBODY || soloist == me;
		if
		:: atomic { found && offered > 0 -> offered--; found = false }; break
		:: atomic { !found || offered == 0 -> found = false };
			if
			:: set_searching(true)
			:: skip
			fi;
			idle_sleep()
		fi
	od;
	if
	:: is_searching ->
		set_searching(false);
		found = soloist == NOBODY && MUTATION != 3;
		found = found && sleeping > 0;
		found = found && (soloist == NOBODY || soloist == me);
		if
		:: atomic { found && offered > 0 -> found = false }; rouse_some(false)
		:: atomic { !found || offered == 0 -> found = false }
		fi
	:: else
	fi;
	started++;
	started == WORKERS
}

proctype submitter() {
	byte task;
	bool found, woke;
	do
	:: task < WORKERS ->
		atomic { offered = offered + (MUTATION != 1); task++ };
		found = soloist == NOBODY;
		found = found && sleeping > 0;
		found = found && searching <= 0;
#if MUTATION == 1
		offered++;
#endif
		if
		:: atomic { found -> found = false }; rouse_some(true)
		:: else
		fi
	:: else -> break
	od
}

/* A tick that would change nothing is left out, so that a deadlock is still one. */
proctype watch() {
	byte state;
	bool found, woke;
end:	do
	:: atomic { watch_state != state || (state == QUICK && (soloist == NOBODY || offered > 0)) -> state = RESTING };
		if
		:: atomic { soloist != NOBODY && offered > 0 -> soloist = NOBODY };
			if
			:: offered > 0 -> rouse_some(false)
			:: else
			fi
		:: soloist == NOBODY || offered == 0
		fi;
		watch_state = RESTING;
		found = (MUTATION == 5 -> sleeping == WORKERS : asleep[0]);
		if
		:: atomic { found && (asleep[1] || MUTATION == 5) -> found = false }
		:: atomic { !(found && (asleep[1] || MUTATION == 5)) -> found = false };
			atomic { watch_state = SLOW; state = SLOW };
			if
			:: soloist != NOBODY -> atomic { watch_state = QUICK; state = QUICK }
			:: else
			fi
		fi
	od
}

init {
	atomic { run worker(0); run worker(1); run submitter(); run watch() }
}
