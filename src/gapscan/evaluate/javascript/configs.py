from gapscan.evaluate.javascript.externals import External


def read_config(repo, path, packages, env):
    return External(path, 1, problem="not modelled")
