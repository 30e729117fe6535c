# Writes a line for each field of the messages that indexq uses: name, type, enum values in Google's order.
.schemas as $all
| def reach: (. + [$all[.[]].properties[] | (.items // .)."$ref" // empty] | unique) as $more
    | if $more == . then . else $more | reach end;
["CheckAccessResponse", "DeleteQueueItemsRequest", "GetCustomerIndexStatsResponse", "GetDataSourceIndexStatsResponse",
 "IndexItemRequest", "ListItemsResponse", "ListUnmappedIdentitiesResponse", "Operation", "PollItemsRequest",
 "PollItemsResponse", "PushItemRequest", "SearchItemsByViewUrlRequest", "SearchItemsByViewUrlResponse",
 "SearchRequest", "SearchResponse", "StartUploadItemRequest", "UnreserveItemsRequest", "UpdateSchemaRequest"]
| reach[] as $schema
| $all[$schema].properties | to_entries[]
| (.value.items // .value) as $of
| ["\($schema).\(.key)", (if .value.items then "[]" else "" end) + ($of."$ref" // $of.format // $of.type)]
  + ($of.enum // [])
| join(" ")
