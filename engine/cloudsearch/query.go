package cloudsearch

import "encoding/json"

// SearchRequest is the body of query.search. Fields that are kept as JSON are accepted and have no effect.
type SearchRequest struct {
	Query          string                  `json:"query,omitempty"`
	RequestOptions RequestOptions          `json:"requestOptions,omitzero"`
	Restrictions   []DataSourceRestriction `json:"dataSourceRestrictions,omitempty"`
	PageSize       int32                   `json:"pageSize,omitempty"`
	Start          int32                   `json:"start,omitempty"`

	ContextAttributes          []ContextAttribute `json:"contextAttributes,omitempty"`
	FacetOptions               []json.RawMessage  `json:"facetOptions,omitempty"`
	QueryInterpretationOptions json.RawMessage    `json:"queryInterpretationOptions,omitempty"`
	SortOptions                json.RawMessage    `json:"sortOptions,omitempty"`
}

// RequestOptions name the search application. The other options have no effect here.
type RequestOptions struct {
	SearchApplicationID       string       `json:"searchApplicationId,omitempty"`
	ClientDisplayLanguageCode string       `json:"clientDisplayLanguageCode,omitempty"`
	CountryCode               string       `json:"countryCode,omitempty"`
	LanguageCode              string       `json:"languageCode,omitempty"`
	QueryLanguageCode         string       `json:"queryLanguageCode,omitempty"`
	TimeZone                  string       `json:"timeZone,omitempty"`
	DebugOptions              DebugOptions `json:"debugOptions,omitzero"`
}

// DataSourceRestriction limits a search to a data source, or to some of its items.
type DataSourceRestriction struct {
	Source        Source          `json:"source,omitzero"`
	FilterOptions []FilterOptions `json:"filterOptions,omitempty"`
}

// Source names a data source as datasources/ID, or one of Google's own.
type Source struct {
	Name             string           `json:"name,omitempty"`
	PredefinedSource PredefinedSource `json:"predefinedSource,omitempty"`
}

// PredefinedSource is one of Google's own sources. They hold nothing here.
type PredefinedSource string

// Names implements Enum.
func (PredefinedSource) Names() []string {
	return []string{
		"NONE", "QUERY_HISTORY", "PERSON", "GOOGLE_DRIVE", "GOOGLE_GMAIL", "GOOGLE_SITES", "GOOGLE_GROUPS",
		"GOOGLE_CALENDAR", "GOOGLE_KEEP",
	}
}

// FilterOptions choose the items of one object type.
type FilterOptions struct {
	ObjectType string          `json:"objectType,omitempty"`
	Filter     json.RawMessage `json:"filter,omitempty"`
}

// SearchResponse answers query.search.
type SearchResponse struct {
	Results          []SearchResult `json:"results,omitempty"`
	ResultCountExact Int64          `json:"resultCountExact"`
	HasMoreResults   bool           `json:"hasMoreResults,omitempty"`
}

// SearchResult is an item that a search found.
type SearchResult struct {
	Title    string         `json:"title,omitempty"`
	URL      string         `json:"url,omitempty"`
	Snippet  Snippet        `json:"snippet"`
	Metadata ResultMetadata `json:"metadata"`
}

// Snippet is a piece of a document's text.
type Snippet struct {
	Snippet     string       `json:"snippet,omitempty"`
	MatchRanges []MatchRange `json:"matchRanges,omitempty"`
}

// MatchRange is where a word of the query stands in a snippet, counted in characters. It excludes End.
type MatchRange struct {
	Start int32 `json:"start"`
	End   int32 `json:"end"`
}

// ResultMetadata describes a search result. Google calls it Metadata.
type ResultMetadata struct {
	Source     Source     `json:"source"`
	MimeType   string     `json:"mimeType,omitempty"`
	ObjectType string     `json:"objectType,omitempty"`
	CreateTime Timestamp  `json:"createTime,omitempty"`
	UpdateTime Timestamp  `json:"updateTime,omitempty"`
	Fields     []Property `json:"fields,omitempty"`
}

// CheckAccessResponse answers checkAccess, whose request is a Principal.
type CheckAccessResponse struct {
	HasAccess bool `json:"hasAccess,omitempty"`
}

// SearchByViewURLRequest is the body of searchByViewUrl, which is answered like a listing.
type SearchByViewURLRequest struct {
	ViewURL      string       `json:"viewUrl,omitempty"`
	PageToken    string       `json:"pageToken,omitempty"`
	DebugOptions DebugOptions `json:"debugOptions,omitzero"`
}

// UnmappedIdentitiesResponse lists external ids that stand for nobody.
type UnmappedIdentitiesResponse struct {
	UnmappedIdentities []UnmappedIdentity `json:"unmappedIdentities,omitempty"`
	NextPageToken      string             `json:"nextPageToken,omitempty"`
}

// UnmappedIdentity is an external id that stands for nobody.
type UnmappedIdentity struct {
	ExternalIdentity     Principal        `json:"externalIdentity"`
	ResolutionStatusCode ResolutionStatus `json:"resolutionStatusCode"`
}

// ResolutionStatus says why an external id is not mapped.
type ResolutionStatus string

// IdentityNotFound is the only ResolutionStatus that arises here.
const IdentityNotFound ResolutionStatus = "NOT_FOUND"

// Names implements Enum.
func (ResolutionStatus) Names() []string {
	return []string{
		"CODE_UNSPECIFIED", "NOT_FOUND", "IDENTITY_SOURCE_NOT_FOUND", "IDENTITY_SOURCE_MISCONFIGURED",
		"TOO_MANY_MAPPINGS_FOUND", "INTERNAL_ERROR",
	}
}
