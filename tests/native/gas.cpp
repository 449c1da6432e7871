// An ideal gas. GAS_FAULT makes one call crash or hang.
#include <pybind11/pybind11.h>

#include <cstdlib>
#include <string>

struct State {
    double volume = 0;
    double temperature = 0;
};

struct Gas {
    double moles;

    double pressure(const State &state) const {
        const std::string fault = std::getenv("GAS_FAULT") ? std::getenv("GAS_FAULT") : "";
        volatile int *nowhere = nullptr;
        if (fault == "crash") *nowhere = 1;
        for (volatile bool hangs = fault == "hang"; hangs;) {
        }
        return moles * 8.314 * state.temperature / state.volume;
    }

    static State standard(double volume) { return {volume, 273.15}; }
};

PYBIND11_MODULE(gas, module) {
    pybind11::class_<State>(module, "State")
        .def(pybind11::init<>())
        .def_readwrite("volume", &State::volume)
        .def_readwrite("temperature", &State::temperature);
    pybind11::class_<Gas>(module, "Gas")
        .def(pybind11::init<double>())
        .def_static("standard", &Gas::standard)
        .def("pressure", &Gas::pressure);
}
