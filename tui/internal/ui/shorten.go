package ui

import (
	"cmp"
	"slices"
	"strings"
)

// Shorten fits names into a width so that they can still be told apart. Each keeps the places where it parts from the
// others, then its end, then its beginning. The names are plain text.
func Shorten(names []string, width int) []string {
	return Map(names, func(name string) string {
		if Width(name) <= width {
			return name
		}
		return keepCheapest(rankClusters(name, names), width)
	})
}

// ShortenOne fits a name that stands alone into a width.
func ShortenOne(name string, width int) string { return Shorten([]string{name}, width)[0] }

type cluster struct {
	text          string
	offset, width int
	cost          int // the cheapest clusters are kept
	kept          bool
}

// An anchor's own cost decides which is kept first. Cost grows with the distance from it, and jumps at the end of a
// word, so that whole words are kept.
const (
	nearestDifferenceCost = 0
	otherDifferenceCost   = 3
	endCost               = 12
	beginningCost         = 24
	nextWordCost          = 12
	wordSeparators        = "/\\ -_.:"
)

func rankClusters(name string, others []string) []cluster {
	var clusters []cluster
	for rest := name; rest != ""; {
		text, _, after := cut(rest)
		clusters = append(clusters, cluster{text: text, offset: len(name) - len(rest), width: Width(text), cost: 1 << 30})
		rest = after
	}
	spreadCost(clusters, 0, beginningCost)
	spreadCost(clusters, len(clusters)-1, endCost)
	cost := nearestDifferenceCost
	for _, offset := range slices.Backward(differences(name, others)) {
		after, _ := slices.BinarySearchFunc(clusters, offset+1, func(c cluster, at int) int { return c.offset - at })
		spreadCost(clusters, after-1, cost)
		cost += otherDifferenceCost
	}
	return clusters
}

// differences returns, in order, the offsets at which the others first differ from name.
func differences(name string, others []string) (offsets []int) {
	for _, other := range others {
		if other != name {
			offsets = append(offsets, SharedPrefix(name, other))
		}
	}
	slices.Sort(offsets)
	return slices.Compact(offsets)
}

// SharedPrefix returns the number of bytes with which both texts begin.
func SharedPrefix(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

func spreadCost(clusters []cluster, anchor, anchorCost int) {
	for _, step := range []int{-1, 1} {
		cost := anchorCost
		for i := anchor; i >= 0 && i < len(clusters); i += step {
			if i != anchor && strings.Contains(wordSeparators, clusters[i].text) {
				cost += nextWordCost
			}
			clusters[i].cost = min(clusters[i].cost, cost)
			cost++
		}
	}
}

// keepCheapest writes as many clusters as fit, with an ellipsis for each gap.
func keepCheapest(clusters []cluster, width int) string {
	byCost := make([]int, len(clusters))
	for i := range byCost {
		byCost[i] = i
	}
	slices.SortStableFunc(byCost, func(a, b int) int { return cmp.Compare(clusters[a].cost, clusters[b].cost) })
	used := 1 // at first all is one gap
	for _, i := range byCost {
		needed := clusters[i].width - 1
		for _, neighbour := range []int{i - 1, i + 1} {
			if neighbour >= 0 && neighbour < len(clusters) && !clusters[neighbour].kept {
				needed++
			}
		}
		if used+needed > width {
			break
		}
		clusters[i].kept = true
		used += needed
	}
	var out strings.Builder
	for i, c := range clusters {
		if c.kept {
			out.WriteString(c.text)
		} else if i == 0 || clusters[i-1].kept {
			out.WriteString("…")
		}
	}
	return out.String()
}
