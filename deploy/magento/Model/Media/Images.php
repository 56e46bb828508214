<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Media;

use Magento\Framework\Exception\InputException;

/**
 * Decides whether bytes may become a public file.
 */
class Images
{
    private const TYPES = ['jpg' => 'image/jpeg', 'jpeg' => 'image/jpeg', 'png' => 'image/png', 'gif' => 'image/gif'];
    private const MOST_MEGABYTES = 4;
    private const MOST_MEGAPIXELS = 50;

    public static function typeOf(string $path): ?string
    {
        return self::TYPES[strtolower(pathinfo($path, PATHINFO_EXTENSION))] ?? null;
    }

    /**
     * The bytes, if the extension, the stated type and the content agree on one kind of image.
     */
    public function decode(string $path, string $mimeType, string $base64): string
    {
        if (self::typeOf($path) !== $mimeType) {
            throw new InputException(__('The extension of the name does not fit the MIME type.'));
        }
        $bytes = base64_decode($base64, true);
        if (!$bytes) {
            throw new InputException(__('The content is not valid base64.'));
        }
        if (strlen($bytes) > self::MOST_MEGABYTES * 1024 * 1024) {
            throw new InputException(__('The file is larger than %1 MB.', self::MOST_MEGABYTES));
        }
        $header = $this->headerOf($bytes);
        if ($header && $header[0] * $header[1] > self::MOST_MEGAPIXELS * 1_000_000) {
            throw new InputException(__('The image has more than %1 megapixels.', self::MOST_MEGAPIXELS));
        }
        if (($header['mime'] ?? null) !== $mimeType || !$this->quietly('imagecreatefromstring', $bytes)) {
            throw new InputException(__('The content is not a whole image of the type %1.', $mimeType));
        }
        if (stripos($bytes, '<?php') !== false) {
            throw new InputException(__('The image has PHP code in it. Export it again without its metadata.'));
        }
        return $bytes;
    }

    /**
     * @return array{0: int, 1: int, mime: string}|null
     */
    public function headerOf(string $bytes): ?array
    {
        return $this->quietly('getimagesizefromstring', $bytes) ?: null;
    }

    /**
     * Magento turns each warning into an exception, and libpng warns of harmless colour profiles.
     */
    private function quietly(callable $read, string $bytes): mixed
    {
        set_error_handler(fn () => true);
        try {
            return $read($bytes);
        } finally {
            restore_error_handler();
        }
    }
}
