// The edge comes after a position in a listing.
(<r>.recency > <after>[0] OR <r>.recency = <after>[0] AND <r>.id > <after>[1])
