<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Logs;

class Report
{
    public function __construct(
        private readonly string $id,
        private readonly string $modifiedAt,
        private readonly string $text,
        private readonly ?string $url,
    ) {
    }

    /** @return string */
    public function getId(): string
    {
        return $this->id;
    }

    /** @return string */
    public function getModifiedAt(): string
    {
        return $this->modifiedAt;
    }

    /** @return string */
    public function getText(): string
    {
        return $this->text;
    }

    /** @return string|null */
    public function getUrl(): ?string
    {
        return $this->url;
    }
}
