#include "tools/cjhat/commands.h"
#include "tools/common/tool.h"

int main(int argc, char **argv)
{
    CLEANUP(request_deinit) struct request request = { 0 };
    request_parse(&request, argc, argv);
    struct error err;
    return command_run(&request, &err) ? tool_finish() : tool_fail(&err);
}
