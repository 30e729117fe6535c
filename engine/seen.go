package engine

import "hash/maphash"

// seenIDs is a Bloom filter of every id in a store that was opened empty. It
// spares a first traversal, whose ids are all new, from searching for each.
// A nil one may hold anything.
type seenIDs struct {
	seed maphash.Seed
	bits [seenBits / 8]byte
}

const seenBits = 1 << 24 // it errs for 1 in 80 new ids at a million items, and for 1 in 5 at five million

func (s *seenIDs) places(id ItemKey) [2]uint64 {
	hash := maphash.Comparable(s.seed, id)
	return [2]uint64{hash % seenBits, hash >> 32 % seenBits}
}

func (s *seenIDs) add(id ItemKey) {
	if s != nil {
		for _, place := range s.places(id) {
			s.bits[place/8] |= 1 << (place % 8)
		}
	}
}

func (s *seenIDs) mayHold(id ItemKey) bool {
	if s != nil {
		for _, place := range s.places(id) {
			if s.bits[place/8]&(1<<(place%8)) == 0 {
				return false
			}
		}
	}
	return true
}
