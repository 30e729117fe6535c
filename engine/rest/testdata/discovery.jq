# Writes a line for each field of the indexing schemas: name, type, enum values.
.schemas as $all
| def reach: (. + [$all[.[]].properties[] | (.items // .)."$ref" // empty] | unique) as $more
    | if $more == . then . else $more | reach end;
["DeleteQueueItemsRequest", "GetDataSourceIndexStatsResponse", "IndexItemRequest", "ListItemsResponse",
 "Operation", "PollItemsRequest", "PollItemsResponse", "PushItemRequest", "StartUploadItemRequest",
 "UnreserveItemsRequest"]
| (reach + ["UpdateSchemaRequest"] | sort)[] as $schema
| $all[$schema].properties | to_entries[]
| (.value.items // .value) as $of
| ["\($schema).\(.key)", (if .value.items then "[]" else "" end) + ($of."$ref" // $of.format // $of.type)]
  + ($of.enum // [] | sort)
| join(" ")
