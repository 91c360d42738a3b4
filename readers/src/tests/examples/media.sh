# shellcheck shell=sh
# Each function writes the file `out`.

encode() {
    extension=$1 source=$2
    shift 2
    ffmpeg -v error -f lavfi -i "$source" "$@" "made.$extension" && mv "made.$extension" out
}

# picture EXTENSION FILTERS [OPTION...]
picture() {
    extension=$1 filters=$2
    shift 2
    encode "$extension" "mandelbrot=s=480x320:maxiter=40,trim=end_frame=1,gblur=sigma=1.2,format=rgb24,$filters" -frames:v 1 "$@"
}

# sound EXTENSION FILTERS [OPTION...]: four seconds of a rising tone that swells.
sound() {
    extension=$1 filters=$2
    shift 2
    encode "$extension" "aevalsrc='(0.3+0.2*sin(5*t))*sin(2*PI*t*(200+150*t))':d=4:s=22050,$filters" "$@"
}

# tagged XMP: a JPEG with these properties.
tagged() {
    picture jpg null -q:v 3
    python3 - "$1" <<'END'
import sys
packet = f"http://ns.adobe.com/xap/1.0/\0<rdf:RDF><rdf:Description>{sys.argv[1]}</rdf:Description></rdf:RDF>".encode()
plain = open("out", "rb").read()
open("out", "wb").write(plain[:2] + b"\xff\xe1" + (len(packet) + 2).to_bytes(2, "big") + packet + plain[2:])
END
}

# pdf PAGE...: each page is "TEXT|MORE CONTENT|MORE KEYS", and $CATALOG has more keys of the catalogue.
pdf() {
    python3 - "${CATALOG:-}" "$@" <<'END'
import sys
pages = [(page + "||").split("|")[:3] for page in sys.argv[2:]]
kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
objects = [f"<</Type/Catalog/Pages 2 0 R {sys.argv[1]}>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
           "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
for text, more, keys in pages:
    content = f"BT /F 12 Tf 20 100 Td ({text}) Tj ET {more}"
    objects += [f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects) + 2} 0 R {keys}>>",
                f"<</Length {len(content)}>>\nstream\n{content}\nendstream"]
file, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
for number, body in enumerate(objects, 1):
    table += f"{len(file):010} 00000 n \n"
    file += f"{number} 0 obj\n{body}\nendobj\n"
open("out", "w").write(f"{file}{table}trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(file)}\n%%EOF\n")
END
}

# pack COMPRESSOR NAME=TEXT...: a tar of these members, in this order.
pack() {
    compressor=$1
    shift
    mkdir members
    for member; do
        printf '%s' "${member#*=}" >"members/${member%%=*}"
        echo "${member%%=*}"
    done | tar -C members -cf - -T - | $compressor >out
}
