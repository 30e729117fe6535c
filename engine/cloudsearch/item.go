package cloudsearch

// Item is an entry of the queue together with its document.
type Item struct {
	Name    string      `json:"name,omitempty"`
	Queue   string      `json:"queue,omitempty"`
	Status  *ItemStatus `json:"status,omitempty"`
	Version []byte      `json:"version,omitempty"`
	Payload []byte      `json:"payload,omitempty"`
	Document
}

// ItemStatus is an item's status, and the errors behind it.
type ItemStatus struct {
	Code             StatusCode        `json:"code,omitempty"`
	ProcessingErrors []ProcessingError `json:"processingErrors,omitempty"`
	RepositoryErrors []RepositoryError `json:"repositoryErrors,omitempty"`
}

// ProcessingError is a failure that came after the index call had succeeded.
type ProcessingError struct {
	Code            ProcessingErrorCode `json:"code,omitempty"`
	ErrorMessage    string              `json:"errorMessage,omitempty"`
	FieldViolations []FieldViolation    `json:"fieldViolations,omitempty"`
}

// FieldViolation names a field that caused a processing error.
type FieldViolation struct {
	Description string `json:"description,omitempty"`
	Field       string `json:"field,omitempty"`
}

// RepositoryError is what a connector reported when it could not read an item.
type RepositoryError struct {
	Type           RepositoryErrorType `json:"type,omitempty"`
	HTTPStatusCode int32               `json:"httpStatusCode,omitempty"`
	ErrorMessage   string              `json:"errorMessage,omitempty"`
}

// Abridge leaves only the fields of a brief listing.
func (it *Item) Abridge() {
	content, _, data := it.Hashes()
	it.Payload = nil
	it.ACL = nil
	it.Content = nil
	it.StructuredData = nil
	it.SetHashes(content, "", data)
	if m := it.Metadata; m != nil {
		it.Metadata = &Metadata{
			Title:               m.Title,
			SourceRepositoryURL: m.SourceRepositoryURL,
			ObjectType:          m.ObjectType,
			MimeType:            m.MimeType,
			ContentLanguage:     m.ContentLanguage,
			CreateTime:          m.CreateTime,
			UpdateTime:          m.UpdateTime,
			Hash:                m.Hash,
		}
	}
	if it.Status == nil {
		return
	}
	brief := &ItemStatus{Code: it.Status.Code}
	for _, e := range it.Status.RepositoryErrors {
		brief.RepositoryErrors = append(brief.RepositoryErrors, RepositoryError{Type: e.Type})
	}
	for _, e := range it.Status.ProcessingErrors {
		brief.ProcessingErrors = append(brief.ProcessingErrors, ProcessingError{Code: e.Code})
	}
	it.Status = brief
}
