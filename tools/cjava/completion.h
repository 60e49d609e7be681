#pragma once

/* If the first argument is --complete, answers the shell and exits. */
void cjava_complete_if_asked(int argc, char **argv);
