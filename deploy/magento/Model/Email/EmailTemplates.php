<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Email;

use Magento\Email\Model\ResourceModel\Template as TemplateResource;
use Magento\Email\Model\ResourceModel\Template\CollectionFactory;
use Magento\Email\Model\Template as Record;
use Magento\Email\Model\TemplateFactory;
use Magento\Framework\Api\SearchCriteriaInterface;
use Magento\Framework\Exception\InputException;
use Magento\Framework\Exception\NoSuchEntityException;
use Magento\Framework\Stdlib\DateTime\DateTime;
use Magento\Store\Model\StoreManagerInterface;
use Storehand\Companion\Api\Data\Email\Template;
use Storehand\Companion\Api\Data\Email\TemplateList;
use Storehand\Companion\Api\EmailTemplatesInterface;
use Storehand\Companion\Model\Content\Emoji;
use Storehand\Companion\Model\Content\Listing;

class EmailTemplates implements EmailTemplatesInterface
{
    private const COLUMNS = ['template_id', 'template_code', 'template_subject', 'orig_template_code', 'modified_at'];

    // MySQL would cut a longer one without a word.
    private const LONGEST_NAME = 150;
    private const LONGEST_SUBJECT = 200;
    private const MOST_BYTES = 65535;

    public function __construct(
        private readonly TemplateFactory $records,
        private readonly TemplateResource $resource,
        private readonly CollectionFactory $collections,
        private readonly Record\Config\Data $builtIn,
        private readonly Listing $listing,
        private readonly Usages $usages,
        private readonly Proofreader $proofreader,
        private readonly Emoji $emoji,
        private readonly StoreManagerInterface $stores,
        private readonly DateTime $clock,
    ) {
    }

    public function getList(SearchCriteriaInterface $searchCriteria): TemplateList
    {
        $collection = $this->collections->create();
        $this->listing->apply($searchCriteria, $collection, self::COLUMNS);
        $items = array_map(fn (Record $each) => $this->describe($each, inFull: false), $collection->getItems());
        return new TemplateList(array_values($items), $collection->getSize());
    }

    public function get(int $id): Template
    {
        return $this->describe($this->load($id), inFull: true);
    }

    public function getBuiltInList(): TemplateList
    {
        $codes = array_keys($this->builtIn->get());
        $items = array_map(fn (string $code) => $this->describe($this->blank($code), inFull: false), $codes);
        return new TemplateList($items, count($items));
    }

    public function getBuiltIn(string $code, ?int $storeId = null): Template
    {
        return $this->describe($this->loadBuiltIn($code, $storeId), inFull: true);
    }

    public function check(
        string $name,
        string $subject,
        string $content,
        string $styles,
        ?int $id = null,
        ?string $builtInCode = null,
    ): bool {
        $this->edited($name, $subject, $content, $styles, $id, $builtInCode);
        return true;
    }

    public function save(
        string $name,
        string $subject,
        string $content,
        string $styles,
        ?int $id = null,
        ?string $builtInCode = null,
    ): int {
        $record = $this->edited($name, $subject, $content, $styles, $id, $builtInCode);
        $this->resource->save($record->setModifiedAt($this->clock->gmtDate()));
        return (int) $record->getId();
    }

    public function delete(int $id): bool
    {
        $record = $this->load($id);
        if ($usages = $this->usages->of((string) $id)) {
            throw new InputException(__('The template is in use at %1.', $usages[0]->getPath()));
        }
        $this->resource->delete($record);
        return true;
    }

    private function edited(
        string $name,
        string $subject,
        string $content,
        string $styles,
        ?int $id,
        ?string $code,
    ): Record {
        $record = $id === null ? $this->loadBuiltIn((string) $code, null) : $this->load($id);
        $needed = match (true) {
            trim($name) === '' || mb_strlen($name) > self::LONGEST_NAME =>
                'a name of 1 to ' . self::LONGEST_NAME . ' characters',
            trim($subject) === '' || mb_strlen($subject) > self::LONGEST_SUBJECT || preg_match('/[\r\n]/', $subject) =>
                'a subject of 1 to ' . self::LONGEST_SUBJECT . ' characters on one line',
            trim($content) === '' => 'some content',
            max(strlen($content), strlen($styles)) > self::MOST_BYTES =>
                'content and styles of at most ' . self::MOST_BYTES . ' bytes each',
            default => null,
        };
        if ($needed) {
            throw new InputException(__('A template needs %1.', $needed));
        }
        $this->emoji->refuseIfLost('email_template', 'template_text', $name . $subject . $content . $styles);
        $problems = [
            ...$this->newProblems((string) $record->getTemplateSubject(), $subject, $id),
            ...$this->newProblems((string) $record->getTemplateText(), $content, $id),
        ];
        if ($problems) {
            $first = implode('; ', array_slice($problems, 0, 3));
            throw new InputException(__('The template would not render: %1.', $first));
        }
        $record->setTemplateCode($name)->setTemplateSubject($subject);
        $record->setTemplateText($content)->setTemplateStyles($styles);
        if ($this->resource->checkCodeUsage($record)) {
            throw new InputException(__('Another template is already called %1.', $name));
        }
        return $record;
    }

    /** @return string[] A flaw that the template already has does not stand in the way of another edit. */
    private function newProblems(string $before, string $after, ?int $id): array
    {
        $problems = $after === $before ? [] : $this->proofreader->problems($after, $id);
        return $problems ? array_values(array_diff($problems, $this->proofreader->problems($before, $id))) : [];
    }

    private function load(int $id): Record
    {
        $record = $this->records->create();
        $this->resource->load($record, $id);
        return $record->getId() ? $record : throw NoSuchEntityException::singleField('template_id', $id);
    }

    /** An unsaved record that stands for a built-in template. */
    private function blank(string $code): Record
    {
        $declared = $this->builtIn->get()[$code] ?? throw NoSuchEntityException::singleField('code', $code);
        return $this->records->create()
            ->setOrigTemplateCode($code)
            ->setTemplateCode($declared['label'])
            ->setTemplateType($declared['type'] === 'html' ? Record::TYPE_HTML : Record::TYPE_TEXT);
    }

    private function loadBuiltIn(string $code, ?int $storeId): Record
    {
        $record = $this->blank($code);
        $view = $storeId ? $this->stores->getStore($storeId) : $this->stores->getDefaultStoreView();
        $record->emulateDesign($view->getId(), $this->builtIn->get()[$code]['area']);
        try {
            return $record->loadDefault($code)->setId(null);
        } catch (\UnexpectedValueException) {
            throw new NoSuchEntityException(__('The module that declares the template %1 has no file for it.', $code));
        } finally {
            $record->revertDesign();
        }
    }

    private function describe(Record $record, bool $inFull): Template
    {
        $code = $record->getOrigTemplateCode() ?: null;
        return new Template(
            id: $record->getId() ? (int) $record->getId() : null,
            name: $record->getTemplateCode(),
            builtInCode: $code,
            html: !$record->isPlain(),
            subject: $record->getTemplateSubject(),
            modifiedAt: $record->getModifiedAt(),
            usedFor: $this->usages->of((string) ($record->getId() ?: $code)),
            meantFor: $inFull ? $this->usages->meantFor($code) : [],
            content: $inFull ? (string) $record->getTemplateText() : null,
            styles: $inFull ? (string) $record->getTemplateStyles() : null,
            variables: $inFull ? $record->getOrigTemplateVariables() : null,
        );
    }
}
