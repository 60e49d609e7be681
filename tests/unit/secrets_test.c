#include "agent/report/secrets.h"
#include "tests/unit/unit.h"

TEST(secrets_in_text_are_masked)
{
    static const char *const cases[][2] = {
        { "-Xmx1g -Ddb.password=two words -Dport=80", "-Xmx1g -Ddb.password=******** -Dport=80" },
        { "App --api-key abc --verbose", "App --api-key ******** --verbose" },
        { "-Djavax.net.ssl.keyStorePassword=x", "-Djavax.net.ssl.keyStorePassword=********" },
        { "jdbc:pg://db/a?user=u&PWD=x&ssl=true", "jdbc:pg://db/a?user=u&PWD=********&ssl=true" },
        { "-Durl=amqp://user:p@ss@host:5672/a", "-Durl=amqp://user:********@host:5672/a" },
        { "-javaagent:a.jar=port=1,token=x -ea", "-javaagent:a.jar=port=1,token=******** -ea" },
        { "--token --verbose", "--token --verbose" },
        { "-Dkeyboard=us http://host:80/a@b password", "-Dkeyboard=us http://host:80/a@b password" },
        { "", "" },
    };
    SCOPED_ARENA(arena);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(secrets_mask(&arena, cases[i][0]), cases[i][1]);
}

TEST(a_secret_key_masks_its_whole_value)
{
    SCOPED_ARENA(arena);
    assert_string_equal(secrets_mask_value(&arena, "aws.secretAccessKey", "a -b;c"), "********");
    assert_string_equal(secrets_mask_value(&arena, "user.name", "root"), "root");
    assert_string_equal(secrets_mask_value(&arena, "db.url", "x?password=y"), "x?password=********");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(secrets_in_text_are_masked),
        cmocka_unit_test(a_secret_key_masks_its_whole_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
