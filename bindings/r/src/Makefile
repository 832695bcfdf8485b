# configure has built the library, with CMake.
all: hopfit.so

clean:
	rm -f hopfit.so
