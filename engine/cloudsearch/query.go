package cloudsearch

import (
	"cmp"
	"encoding/json"
	"fmt"
)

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

// FilterOptions choose the items that have an object type and pass a filter. Either may be left out.
type FilterOptions struct {
	ObjectType string  `json:"objectType,omitempty"`
	Filter     *Filter `json:"filter,omitempty"`
}

// Filter is a condition on the properties of an item. It has one of its fields set.
type Filter struct {
	Composite *CompositeFilter `json:"compositeFilter,omitempty"`
	Value     *ValueFilter     `json:"valueFilter,omitempty"`
}

// CompositeFilter joins filters.
type CompositeFilter struct {
	LogicOperator LogicOperator `json:"logicOperator,omitempty"`
	SubFilters    []Filter      `json:"subFilters,omitempty"`
}

// LogicOperator says how a CompositeFilter joins its filters.
type LogicOperator string

// The logic operators. AND is the default.
const (
	LogicOr  LogicOperator = "OR"
	LogicNot LogicOperator = "NOT"
)

// Names implements Enum.
func (LogicOperator) Names() []string { return []string{"AND", "OR", "NOT"} }

// ValueFilter means the same as the term OPERATOR:VALUE in a query.
type ValueFilter struct {
	OperatorName string      `json:"operatorName,omitempty"`
	Value        FilterValue `json:"value,omitzero"`
}

// FilterValue is a value of any type. Google calls it Value.
type FilterValue struct {
	Boolean   *bool     `json:"booleanValue,omitempty"`
	Date      *Date     `json:"dateValue,omitempty"`
	Double    *Double   `json:"doubleValue,omitempty"`
	Integer   *Int64    `json:"integerValue,omitempty"`
	Text      string    `json:"stringValue,omitempty"`
	Timestamp Timestamp `json:"timestampValue,omitempty"`
}

// String writes the value as a query would.
func (v FilterValue) String() string {
	switch {
	case v.Boolean != nil:
		return fmt.Sprint(*v.Boolean)
	case v.Date != nil:
		return v.Date.String()
	case v.Double != nil:
		return fmt.Sprint(*v.Double)
	case v.Integer != nil:
		return fmt.Sprint(*v.Integer)
	}
	return cmp.Or(v.Text, string(v.Timestamp))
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

// ItemNamesResponse lists the items that name an unmapped identity.
type ItemNamesResponse struct {
	ItemNames     []string `json:"itemNames,omitempty"`
	NextPageToken string   `json:"nextPageToken,omitempty"`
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
