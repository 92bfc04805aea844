// The edge held at an instant.
coalesce(<r>.since, <at>) <= <at> AND coalesce(<r>.until, <at> + 1) > <at>
