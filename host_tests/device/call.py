# The device's end of Bed.call.

import json
import sys

import helpers


def answer(request):
    function, arguments, options = json.loads(request)
    module, name = function.split(".")
    return json.dumps(getattr(__import__(module), name)(*arguments, **options))


if __name__ == "__main__":
    helpers.scratch = sys.argv[1]
    print(answer(sys.stdin.read()))
