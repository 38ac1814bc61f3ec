/* The protocol of src/graph/ticket.h on one handle, for every sequence of reads and writes and every
 * interleaving. The last access frees the handle. A lost wake shows as a job that never ends.
 *
 * Each statement is one access to shared memory. Outside the lock there is only the progress word, and all
 * changes to it are read-modify-writes, which every CPU puts in one order; so this also holds on weakly
 * ordered ones. A stale first look only sends a job to the slow path.
 *
 * MUTATION 1: a waiter publishes its ticket with a plain store.
 * MUTATION 2: so does the thread that pops.
 * MUTATION 3: a waiter publishes its ticket even if another's is less. */
#define JOBS 4
#define NONE 255

byte done, awaited = NONE; /* the two halves of the word */
bool locked, freed;
byte ticket[JOBS];
bool writes[JOBS], waiting[JOBS], parked[JOBS], over[JOBS];

inline lock() { atomic { !locked -> assert(!freed); locked = true } }
inline unlock() { atomic { assert(!freed); locked = false } }
inline load() { atomic { assert(!freed); seen_done = done; seen_awaited = awaited } }

inline find_least() {
	least = NONE;
	for (i : 0 .. JOBS - 1) {
		least = (waiting[i] && ticket[i] < least -> ticket[i] : least)
	}
}

/* Compare-and-swap of the word; `blind` makes it a store. */
inline publish(value, blind) {
	atomic {
		assert(!freed);
		swapped = blind || (done == seen_done && awaited == seen_awaited);
		awaited = (swapped -> value : awaited);
		done = (swapped -> seen_done : done);
		seen_done = done;
		seen_awaited = awaited
	}
}

inline await() {
	lock();
	atomic { find_least(); swapped = ticket[me] >= least && MUTATION != 3 };
	load();
	waits = seen_done < ticket[me];
	do
	:: waits && !swapped -> publish(ticket[me], MUTATION == 1); waits = swapped || seen_done < ticket[me]
	:: else -> break
	od;
	atomic { waiting[me] = waits; parked[me] = waits };
	unlock()
}

inline pop_waiters() {
	lock();
	load();
	do
	:: atomic {
		for (i : 0 .. JOBS - 1) {
			popped[i] = popped[i] || (waiting[i] && ticket[i] <= seen_done);
			waiting[i] = waiting[i] && !popped[i]
		}
		find_least()
	   };
	   publish(least, MUTATION == 2);
	   if
	   :: swapped -> break
	   :: else
	   fi
	od;
	unlock();
	atomic {
		for (i : 0 .. JOBS - 1) {
			parked[i] = parked[i] && !popped[i]
		}
		i = 0
	}
}

proctype job(byte me) {
	byte i, least, seen_done, seen_awaited;
	bool swapped, waits, popped[JOBS];
	if
	:: done >= ticket[me]
	:: await()
	fi;
	!parked[me];
	atomic {
		for (i : 0 .. JOBS - 1) {
			assert(i >= me || over[i] || !(writes[i] || writes[me]))
		}
		over[me] = true
	};
	if
	:: me == JOBS - 1 -> freed = true
	:: else ->
		atomic { assert(!freed); done++; swapped = awaited == done };
		if
		:: swapped -> pop_waiters()
		:: else
		fi
	fi
}

init {
	byte i;
	atomic {
		for (i : 0 .. JOBS - 1) {
			if
			:: writes[i] = true
			:: i < JOBS - 1
			fi;
			ticket[i] = (i > 0 && !writes[i] && !writes[i - 1] -> ticket[i - 1] : i);
			run job(i)
		}
	}
}
