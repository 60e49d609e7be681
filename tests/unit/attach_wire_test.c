#include "agent/base/alloc.h"
#include "agent/format/attach_wire.h"
#include "tests/unit/unit.h"

#include <string.h>

static const char thread_dump[] = "1\0threaddump\0-l\0\0"; /* the literal's own NUL ends the last argument */

TEST(a_request_has_three_arguments)
{
    size_t length;
    AUTO_FREE char *bytes =
        attach_request_encode(&(struct attach_request){ "threaddump", { "-l" } }, &length);
    assert_int_equal(length, sizeof thread_dump);
    assert_memory_equal(bytes, thread_dump, length);
}

TEST(a_request_is_incomplete_until_its_last_byte)
{
    struct attach_request request;
    for (size_t length = 0; length < sizeof thread_dump; length++)
        assert_int_equal(attach_request_decode(&request, thread_dump, length), ATTACH_REQUEST_INCOMPLETE);
    assert_int_equal(attach_request_decode(&request, thread_dump, sizeof thread_dump),
                     ATTACH_REQUEST_COMPLETE);
    assert_string_equal(request.operation, "threaddump");
    assert_string_equal(request.arguments[0], "-l");
    assert_string_equal(request.arguments[2], "");
}

TEST(only_a_long_argument_takes_version_2)
{
    char argument[ATTACH_MAX_ARGUMENT + 2] = { 0 };
    memset(argument, 'x', ATTACH_MAX_ARGUMENT);
    struct attach_request request = { "0123456789abcdef", { argument, argument, argument } }, decoded;
    size_t length;
    AUTO_FREE char *longest = attach_request_encode(&request, &length);
    assert_int_equal(length, ATTACH_MAX_REQUEST);
    assert_int_equal(attach_request_decode(&decoded, longest, length), ATTACH_REQUEST_COMPLETE);
    longest[length - 1] = 'x';
    assert_int_equal(attach_request_decode(&decoded, longest, length), ATTACH_REQUEST_TOO_LONG);

    argument[ATTACH_MAX_ARGUMENT] = 'x';
    AUTO_FREE char *longer = attach_request_encode(&(struct attach_request){ "jcmd", { argument } }, &length);
    assert_memory_equal(longer,
                        "2\0"
                        "1033\0jcmd\0x",
                        13);
    assert_int_equal(length, 7 + 1033);
    assert_int_equal(attach_request_decode(&decoded, longer, length), ATTACH_REQUEST_WRONG_VERSION);
}

TEST(a_reply_starts_with_its_status)
{
    struct error err;
    int status;
    size_t offset;
    assert_true(attach_reply_decode("-1\nno", &status, &offset, &err));
    assert_int_equal(status, ATTACH_FAILED);
    assert_int_equal(offset, 3);
    const char *const bad[] = { "", "0", "ok\n", "99999999999\n" };
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(attach_reply_decode(bad[i], &status, &offset, &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_has_three_arguments),
        cmocka_unit_test(a_request_is_incomplete_until_its_last_byte),
        cmocka_unit_test(only_a_long_argument_takes_version_2),
        cmocka_unit_test(a_reply_starts_with_its_status),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
