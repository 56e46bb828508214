<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Content;

use Magento\Framework\App\ResourceConnection;
use Magento\Framework\Exception\InputException;

/**
 * A utf8mb3 column or connection, as up to Magento 2.4.7, mangles a four-byte character without an error.
 */
class Emoji
{
    public function __construct(private readonly ResourceConnection $resource)
    {
    }

    public function refuseIfLost(string $table, string $column, string $text): void
    {
        if (preg_match('/[\x{10000}-\x{10FFFF}]/u', $text, $found) && !$this->areKeptIn($table, $column)) {
            throw new InputException(__(
                "This store's database cannot keep an emoji. Leave it out, or in HTML write it as %1.",
                '&#' . mb_ord($found[0]) . ';',
            ));
        }
    }

    private function areKeptIn(string $table, string $column): bool
    {
        return (bool) $this->resource->getConnection()->fetchOne(
            "SELECT character_set_name = 'utf8mb4' AND @@character_set_connection = 'utf8mb4'"
            . ' FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = ? AND column_name = ?',
            [$this->resource->getTableName($table), $column],
        );
    }
}
