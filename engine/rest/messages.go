package rest

import "encoding/json"

// The messages of Cloud Search's indexing API, under the names of its discovery
// document. The tag `enum` lists a field's values, and `max` limits its
// characters, bytes or elements; `each` limits the characters of each element.
// The engine checks the limits of what it stores.

type item struct {
	Name           string              `json:"name,omitempty"`
	Queue          string              `json:"queue,omitempty"`
	Status         *itemStatus         `json:"status,omitempty"`
	Version        []byte              `json:"version,omitempty"`
	Payload        []byte              `json:"payload,omitempty"`
	ItemType       string              `json:"itemType,omitempty" enum:"UNSPECIFIED CONTENT_ITEM CONTAINER_ITEM VIRTUAL_CONTAINER_ITEM"`
	ACL            *itemACL            `json:"acl,omitempty"`
	Metadata       *itemMetadata       `json:"metadata,omitempty"`
	StructuredData *itemStructuredData `json:"structuredData,omitempty"`
	Content        *itemContent        `json:"content,omitempty"`
}

type itemStatus struct {
	Code             string            `json:"code,omitempty" enum:"CODE_UNSPECIFIED ERROR MODIFIED NEW_ITEM ACCEPTED"`
	ProcessingErrors []processingError `json:"processingErrors,omitempty"`
	RepositoryErrors []repositoryError `json:"repositoryErrors,omitempty"`
}

type processingError struct {
	Code            string           `json:"code,omitempty" enum:"PROCESSING_ERROR_CODE_UNSPECIFIED MALFORMED_REQUEST UNSUPPORTED_CONTENT_FORMAT INDIRECT_BROKEN_ACL ACL_CYCLE"`
	ErrorMessage    string           `json:"errorMessage,omitempty"`
	FieldViolations []fieldViolation `json:"fieldViolations,omitempty"`
}

type fieldViolation struct {
	Description string `json:"description,omitempty"`
	Field       string `json:"field,omitempty"`
}

type repositoryError struct {
	Type           string `json:"type,omitempty" enum:"UNKNOWN NETWORK_ERROR DNS_ERROR CONNECTION_ERROR AUTHENTICATION_ERROR AUTHORIZATION_ERROR SERVER_ERROR QUOTA_EXCEEDED SERVICE_UNAVAILABLE CLIENT_ERROR"`
	HTTPStatusCode int32  `json:"httpStatusCode,omitempty"`
	ErrorMessage   string `json:"errorMessage,omitempty"`
}

type itemACL struct {
	InheritAclFrom     string      `json:"inheritAclFrom,omitempty" max:"1536"`
	AclInheritanceType string      `json:"aclInheritanceType,omitempty" enum:"NOT_APPLICABLE CHILD_OVERRIDE PARENT_OVERRIDE BOTH_PERMIT"`
	Readers            []principal `json:"readers,omitempty" max:"1000"`
	DeniedReaders      []principal `json:"deniedReaders,omitempty" max:"100"`
	Owners             []principal `json:"owners,omitempty" max:"5"`
}

type principal struct {
	GroupResourceName string           `json:"groupResourceName,omitempty"`
	UserResourceName  string           `json:"userResourceName,omitempty"`
	GsuitePrincipal   *gsuitePrincipal `json:"gsuitePrincipal,omitempty"`
}

type gsuitePrincipal struct {
	GsuiteDomain     *bool  `json:"gsuiteDomain,omitempty"`
	GsuiteGroupEmail string `json:"gsuiteGroupEmail,omitempty"`
	GsuiteUserEmail  string `json:"gsuiteUserEmail,omitempty"`
}

type itemMetadata struct {
	Title                 string                 `json:"title,omitempty" max:"2048"`
	SourceRepositoryURL   string                 `json:"sourceRepositoryUrl,omitempty" max:"2048"`
	ContainerName         string                 `json:"containerName,omitempty" max:"1536"`
	ObjectType            string                 `json:"objectType,omitempty" max:"256"`
	MimeType              string                 `json:"mimeType,omitempty" max:"256"`
	ContentLanguage       string                 `json:"contentLanguage,omitempty" max:"32"`
	CreateTime            timestamp              `json:"createTime,omitempty"`
	UpdateTime            timestamp              `json:"updateTime,omitempty"`
	Keywords              []string               `json:"keywords,omitempty" max:"100" each:"8192"`
	Interactions          []interaction          `json:"interactions,omitempty" max:"1000"`
	ContextAttributes     []contextAttribute     `json:"contextAttributes,omitempty" max:"10"`
	SearchQualityMetadata *searchQualityMetadata `json:"searchQualityMetadata,omitempty"`
	Hash                  string                 `json:"hash,omitempty"`
}

type interaction struct {
	Type            string     `json:"type,omitempty" enum:"UNSPECIFIED VIEW EDIT"`
	Principal       *principal `json:"principal,omitempty"`
	InteractionTime timestamp  `json:"interactionTime,omitempty"`
}

type contextAttribute struct {
	Name   string   `json:"name,omitempty" max:"32"`
	Values []string `json:"values,omitempty" max:"10" each:"32"`
}

type searchQualityMetadata struct {
	Quality float64 `json:"quality,omitempty"`
}

type itemStructuredData struct {
	Object *structuredDataObject `json:"object,omitempty"`
	Hash   string                `json:"hash,omitempty"`
}

type structuredDataObject struct {
	Properties []namedProperty `json:"properties,omitempty" max:"1000"`
}

type namedProperty struct {
	Name            string                        `json:"name,omitempty" max:"256"`
	BooleanValue    *bool                         `json:"booleanValue,omitempty"`
	DateValues      *values[date]                 `json:"dateValues,omitempty"`
	DoubleValues    *values[float64]              `json:"doubleValues,omitempty"`
	EnumValues      *enumValues                   `json:"enumValues,omitempty"`
	HTMLValues      *textValues                   `json:"htmlValues,omitempty"`
	IntegerValues   *values[longInteger]          `json:"integerValues,omitempty"`
	ObjectValues    *values[structuredDataObject] `json:"objectValues,omitempty"`
	TextValues      *textValues                   `json:"textValues,omitempty"`
	TimestampValues *values[timestamp]            `json:"timestampValues,omitempty"`
}

type values[T any] struct {
	Values []T `json:"values,omitempty"`
}

type enumValues struct {
	Values []string `json:"values,omitempty" each:"32"`
}

type textValues struct {
	Values []string `json:"values,omitempty" each:"2048"`
}

type date struct {
	Year  int32 `json:"year,omitempty"`
	Month int32 `json:"month,omitempty"`
	Day   int32 `json:"day,omitempty"`
}

type itemContent struct {
	InlineContent  []byte         `json:"inlineContent,omitempty" max:"102400"`
	ContentDataRef *uploadItemRef `json:"contentDataRef,omitempty"`
	ContentFormat  string         `json:"contentFormat,omitempty" enum:"UNSPECIFIED HTML TEXT RAW"`
	Hash           string         `json:"hash,omitempty"`
}

type uploadItemRef struct {
	Name string `json:"name,omitempty"`
}

type debugOptions struct {
	EnableDebugging bool `json:"enableDebugging"`
}

// envelope is what all requests share.
type envelope struct {
	ConnectorName string       `json:"connectorName"`
	DebugOptions  debugOptions `json:"debugOptions"`
}

type pushItemRequest struct {
	envelope
	Item pushItem `json:"item"`
}

type pushItem struct {
	Type               string           `json:"type" enum:"UNSPECIFIED MODIFIED NOT_MODIFIED REPOSITORY_ERROR REQUEUE"`
	Queue              string           `json:"queue"`
	Payload            []byte           `json:"payload"`
	ContentHash        string           `json:"contentHash"`
	MetadataHash       string           `json:"metadataHash"`
	StructuredDataHash string           `json:"structuredDataHash"`
	RepositoryError    *repositoryError `json:"repositoryError"`
}

type indexItemRequest struct {
	envelope
	Item             item   `json:"item"`
	Mode             string `json:"mode" enum:"UNSPECIFIED SYNCHRONOUS ASYNCHRONOUS"`
	IndexItemOptions struct {
		AllowUnknownGsuitePrincipals bool `json:"allowUnknownGsuitePrincipals"`
	} `json:"indexItemOptions"`
}

// queueRequest is the body of unreserve and of deleteQueueItems.
type queueRequest struct {
	envelope
	Queue string `json:"queue"`
}

type pollItemsRequest struct {
	queueRequest
	Limit       int32    `json:"limit"`
	StatusCodes []string `json:"statusCodes" enum:"CODE_UNSPECIFIED ERROR MODIFIED NEW_ITEM ACCEPTED"`
}

type deleteQuery struct {
	Version []byte `json:"version"`
	Mode    string `json:"mode" enum:"UNSPECIFIED SYNCHRONOUS ASYNCHRONOUS"`
}

type listQuery struct {
	Brief     bool   `json:"brief"`
	PageSize  int32  `json:"pageSize"`
	PageToken string `json:"pageToken"`
}

type updateSchemaRequest struct {
	Schema       json.RawMessage `json:"schema"`
	ValidateOnly bool            `json:"validateOnly"`
	DebugOptions debugOptions    `json:"debugOptions"`
}

// listItemsResponse also answers a poll, without the token.
type listItemsResponse struct {
	Items         []item `json:"items,omitempty"`
	NextPageToken string `json:"nextPageToken,omitempty"`
}

type operation struct {
	Name string `json:"name"`
	Done bool   `json:"done,omitempty"`
}

type indexStatsResponse struct {
	Stats []indexStats `json:"stats"`
}

type indexStats struct {
	Date              date                `json:"date"`
	ItemCountByStatus []itemCountByStatus `json:"itemCountByStatus,omitempty"`
}

type itemCountByStatus struct {
	StatusCode string      `json:"statusCode" enum:"CODE_UNSPECIFIED ERROR MODIFIED NEW_ITEM ACCEPTED"`
	Count      longInteger `json:"count"`
}
