// The entity passes the caller's filter, and they may read it. A label is quicker to read than a property that is absent.
CASE WHEN <where> THEN ($placeholders OR e:Document OR e.placeholder IS NULL) AND @visible(e) END
