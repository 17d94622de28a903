#pragma once
#include "reply.h"
#include "request.h"
#include "status.h"

#define HE_VERSION "0.2.0"

he_status he_ops_run(const he_request *request, bool checksummed, he_reply *reply);
// The fields of hello's reply and of the boot event.
void he_ops_describe(he_reply *reply);
