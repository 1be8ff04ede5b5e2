from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_info

from bpviz.training.threads import serial_blas


def counts():
    return {
        library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"
    }


def test_any_thread_may_begin_or_end_the_hold_on_blas():
    with serial_blas():  # loads SciPy's
        pass
    usual = counts()
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        for first, last in (one, other), (other, other), (other, one):
            holds = serial_blas(), serial_blas()
            first.submit(holds[0].__enter__).result()
            last.submit(holds[1].__enter__).result()
            first.submit(holds[0].__exit__, None, None, None).result()
            assert counts() == {1}
            last.submit(holds[1].__exit__, None, None, None).result()
            assert counts() == usual
